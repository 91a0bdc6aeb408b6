// The box in which a line is typed.
import { byId, isComposing, reveal } from "./page.js";

// More than a phone's address bar takes, and less than its keyboard.
const KEYBOARD_PX = 120;

export const revealLastLine = () => reveal(byId("chat").lastElementChild);

export function composing(form, changed) {
  const box = form.querySelector("textarea");
  let limit, pasted;
  let height = innerHeight;

  function measure() {
    const length = [...box.value.trim()].length;
    form.querySelector(".length").textContent = `${length} / ${limit}`;
    box.setAttribute("aria-invalid", length > limit);
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight + 2}px`;
  }

  box.addEventListener("input", (event) => {
    // IMEs and phone keyboards also insert whole phrases, so only the browser's own word counts as a paste.
    if (["insertFromPaste", "insertFromDrop"].includes(event.inputType)) pasted = true;
    if (!box.value) pasted = false;
    const before = box.offsetHeight;
    measure();
    changed();
    if (box.offsetHeight > before) revealLastLine();
  });
  addEventListener("resize", () => {
    if (document.activeElement === box && height - innerHeight > KEYBOARD_PX) revealLastLine();
    height = innerHeight;
  });
  box.addEventListener("keydown", (event) => {
    // A touch keyboard has no Shift+Enter, so there Enter starts a line and only the button sends.
    if (event.key !== "Enter" || event.shiftKey || isComposing(event) || matchMedia("(hover: none)").matches) return;
    event.preventDefault();
    if (!event.repeat) form.requestSubmit();
  });
  // Leave the focus in the box, so that a phone's keyboard stays up for the next task.
  form.querySelector(".composer button").addEventListener("mousedown", (event) => event.preventDefault());

  return {
    answer: () => (box.value.trim() ? { text: box.value, pasted } : null),
    fill(task, draft) {
      limit = task.max_length;
      pasted = draft?.pasted ?? false;
      box.value = draft?.text ?? "";
      measure();
      box.focus({ preventScroll: true });
      revealLastLine();
    },
  };
}
