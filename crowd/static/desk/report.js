// Reporting an utterance to the admin.
import * as api from "./api.js";
import { byId, say } from "./page.js";

const dialog = byId("report");
const form = dialog.querySelector("form");
let task;

export function offerReport(shown) {
  task = shown;
  form.reset();
  say(null, null, byId("report-status"));
  const choices = task.context.map(({ id, speaker, text }) => new Option(`${speaker}: ${text}`, id));
  byId("reported").replaceChildren(...choices);
  byId("reported").value = task.context.at(-1).id;
}

form.addEventListener("submit", async (event) => {
  if (event.submitter?.value !== "send") return;
  event.preventDefault();
  try {
    await api.report(task, Object.fromEntries(new FormData(form)));
  } catch (failure) {
    api.explain(failure, byId("report-status"));
    return;
  }
  dialog.close();
  offerReport(task);
  say("reported");
});
