// Writing the next line.
import { composing } from "./compose.js";
import { byId } from "./page.js";

export function writing(form, changed) {
  const { answer, fill } = composing(form, changed);
  return {
    answer,
    isComplete: () => answer() !== null,
    show(task, rows, draft) {
      byId("speaker").textContent = task.speaker;
      fill(task, draft);
    },
  };
}
