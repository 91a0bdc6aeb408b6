// Works the list of flagged or removed utterances by keyboard.
const form = document.querySelector("#cases");
const boxes = [...(form?.querySelectorAll("[name=ids]") ?? [])];
const PLACE = `moderation:${location.pathname}`;

// True from a decision until the next page, so that a key meant for the next utterance does not decide this one again.
let deciding = false;

function current() {
  return boxes.find((box) => box.parentElement.contains(document.activeElement));
}

function move(step) {
  const next = boxes[boxes.indexOf(current()) + step];
  next?.focus({ preventScroll: true });
  next?.parentElement.scrollIntoView({ block: "nearest" });
}

function selectAll() {
  const wanted = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = wanted;
}

function onKey(event) {
  if (deciding || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("select, textarea, input:not([type=checkbox])")) return;
  if (event.key === "j" || event.key === "k") return move(event.key === "j" ? 1 : -1);
  const button = [...form.querySelectorAll("button")].find((each) => each.ariaKeyShortcuts === event.key);
  // A key that is held down must not decide one utterance after another.
  if (!button || event.repeat) return;
  if (button.name && current() && !boxes.some((box) => box.checked)) current().checked = true;
  button.click();
}

if (form) {
  document.addEventListener("keydown", onKey);
  form.querySelector("#select-all").addEventListener("click", selectAll);
  form.addEventListener("submit", () => {
    deciding = true;
    // The decided ones leave the list, so the same place then holds the next.
    sessionStorage.setItem(PLACE, boxes.findIndex((box) => box.checked));
  });
  addEventListener("pageshow", () => (deciding = false));
  const place = Math.max(0, Number(sessionStorage.getItem(PLACE)));
  sessionStorage.removeItem(PLACE);
  boxes[Math.min(place, boxes.length - 1)].focus();
}
