// The parts of the page that every kind of task shares.

export const byId = (id) => document.getElementById(id);
export const setup = JSON.parse(byId("setup").textContent);
export const copyOf = (id) => byId(id).content.cloneNode(true);

/** Show one of the page's translated messages, or with no name take it away. `text` is the server's own wording. */
export function say(name, text, place = byId("status")) {
  place.replaceChildren(name ? copyOf(`say-${name}`) : "");
  place.dataset.said = name ?? "";
  if (text) place.firstElementChild.textContent = text;
}

export function drawLine(speaker, text, own) {
  const row = copyOf("utterance").firstElementChild;
  row.classList.toggle("own", own);
  row.querySelector(".speaker").textContent = speaker;
  row.querySelector(".bubble").textContent = text;
  return row;
}

/** Draw a task's dialogue and return its rows by utterance id. */
export function drawDialogue(task) {
  // A writer sees their own role on the right; a judge sees whoever did not open there.
  const isOwn = (speaker) => (task.speaker ? speaker === task.speaker : speaker !== task.context[0].speaker);
  const rows = new Map();
  for (const { id, speaker, text } of task.context) {
    const row = drawLine(speaker, text, isOwn(speaker));
    row.classList.toggle("earlier", Boolean(task.targets) && !task.targets.includes(id));
    rows.set(id, row);
  }
  byId("topic").textContent = task.topic || "—";
  byId("chat").replaceChildren(...rows.values());
  return rows;
}

/** Scroll a row into view. The dock floats over the foot of the page, so the row must clear that too. */
export function reveal(row) {
  document.documentElement.style.setProperty("--dock-height", `${byId("dock").offsetHeight}px`);
  row?.scrollIntoView({ block: "nearest" });
}

/** Safari ends a composition before the keydown of the Enter that confirms it, and marks that only by keyCode 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** Call `handle` with keys meant for this form. It returns true for a key that it used. */
export function onShortcut(form, handle) {
  document.addEventListener("keydown", (event) => {
    if (form.hidden || isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]") || event.target.matches("input[type=search]")) return;
    if (event.key === "Enter") {
      if (event.target.matches("a, button:not(.chip), summary")) return;
      event.preventDefault();
      if (!event.repeat) form.requestSubmit();
    } else if (handle(event)) {
      event.preventDefault();
    }
  });
}

for (const button of document.querySelectorAll("[data-opens]")) {
  button.addEventListener("click", () => byId(button.dataset.opens).showModal());
}
