// Reviewing a chain of utterances: the first bad one, if any, and how interesting it all is.
import { byId, copyOf, onShortcut } from "./page.js";

export function reviewing(form, changed) {
  const value = (name) => form.elements[name].value;

  function askForFault() {
    byId("fault").hidden = byId("fault").disabled = !value("first_bad");
  }

  // The utterances' radio buttons belong to this form but lie outside it, so their events do not pass through it.
  document.addEventListener("change", (event) => {
    if (event.target.form !== form) return;
    askForFault();
    changed();
  });
  onShortcut(form, (event) => {
    const choice = /^[123]$/.test(event.key) && form.elements.interest[event.key - 1];
    if (choice) choice.click();
    return choice;
  });

  return {
    answer() {
      if (!value("first_bad") && !value("interest")) return null;
      const problem = value("first_bad") ? { first_bad: value("first_bad"), fault: value("fault") } : {};
      return { first_bad: null, ...problem, interest: value("interest") ? Number(value("interest")) : null };
    },
    // The browser checks the required questions before it submits.
    isComplete: () => true,
    show(task, rows, draft) {
      form.reset();
      for (const id of task.targets) {
        const chip = copyOf("problem-chip");
        chip.querySelector("input").value = id;
        rows.get(id).querySelector(".said").append(chip);
      }
      for (const name of ["first_bad", "fault", "interest"]) form.elements[name].value = draft?.[name] ?? "";
      askForFault();
      byId("task").focus({ preventScroll: true });
      scrollTo(0, 0);
    },
  };
}
