// Labelling a chain of utterances: one key chooses an act and moves on.
import { byId, copyOf, isComposing, onShortcut, reveal, say, setup } from "./page.js";

const KEYS = "1234567890abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const FEW_ACTS = 10;

const plain = (text) => text.normalize("NFKC").toLowerCase();

function actButton(name, index) {
  const act = setup.acts.find((known) => known.name === name) ?? {};
  const key = KEYS[index] ?? "";
  const button = copyOf("act-button").firstElementChild;
  button.value = name;
  button.title = act.definition ?? "";
  button.querySelector("kbd").textContent = key.replace(/[A-Z]/, "⇧$&").toLowerCase();
  button.querySelector("strong").textContent = name;
  button.querySelector(".act-title").textContent = act.title === name ? "" : (act.title ?? "");
  button.querySelector("small").textContent = act.definition ?? "";
  if (key) button.setAttribute("aria-keyshortcuts", key.replace(/[A-Z]/, "Shift+$&"));
  return button;
}

export function labelling(form, changed) {
  const search = byId("act-search");
  // `labels` and `chips` run parallel to the task's targets. `position` is one past the end when all is labelled.
  let task, labels, chips, buttons, position;

  const firstUnlabelled = (from = 0) => labels.indexOf(null, from);

  function moveTo(index) {
    position = Math.max(0, Math.min(index, labels.length));
    chips.forEach((chip, at) => {
      chip.textContent = labels[at] ?? chip.dataset.empty;
      chip.classList.toggle("chosen", labels[at] !== null);
      chip.closest("li").setAttribute("aria-current", at === position);
    });
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === labels[position]);
    const done = labels.filter((label) => label !== null).length;
    Object.assign(byId("labelled"), { max: labels.length, value: done });
    byId("labelled-count").textContent = `${done} / ${labels.length}`;
    // The focus follows the marked utterance, so that a screen reader reads it out.
    (chips[position] ?? byId("send-labels")).focus({ preventScroll: true });
    reveal(chips[position]?.closest("li"));
  }

  function choose(name) {
    if (position === labels.length) return;
    labels[position] = name;
    search.value = "";
    narrow();
    moveTo([firstUnlabelled(position), firstUnlabelled(), labels.length].find((index) => index >= 0));
    changed();
  }

  function undo() {
    const index = labels[position] ? position : Math.max(0, position - 1);
    labels[index] = null;
    moveTo(index);
    changed();
  }

  function narrow() {
    for (const button of buttons) {
      const words = `${button.value} ${button.querySelector(".act-title").textContent}`;
      button.hidden = !plain(words).includes(plain(search.value.trim()));
    }
  }

  const commands = {
    ArrowUp: () => moveTo(position - 1),
    ArrowDown: () => moveTo(position + 1),
    Backspace: undo,
    "?": () => byId("definitions").showModal(),
    "/": () => search.focus(),
  };

  onShortcut(form, (event) => {
    // Shift, not Caps Lock, tells the two runs of letters apart.
    const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
    const name = key.length === 1 ? task.choices[KEYS.indexOf(key)] : undefined;
    if (name === undefined) commands[event.key]?.();
    else if (!event.repeat) choose(name);
    return name !== undefined || event.key in commands;
  });
  search.addEventListener("input", narrow);
  search.addEventListener("keydown", (event) => {
    if (isComposing(event)) return;
    if (event.key === "Escape") moveTo(position);
    if (event.key !== "Enter") return;
    event.preventDefault();
    const matches = buttons.filter((button) => !button.hidden);
    const match = matches.find((button) => plain(button.value) === plain(search.value.trim())) ?? matches[0];
    if (match && search.value.trim()) choose(match.value);
  });

  return {
    answer() {
      const chosen = task.targets.map((id, at) => [id, labels[at]]).filter(([, label]) => label !== null);
      return chosen.length ? { labels: Object.fromEntries(chosen) } : null;
    },
    isComplete() {
      if (firstUnlabelled() < 0) return true;
      say("unlabelled");
      moveTo(firstUnlabelled());
      return false;
    },
    show(shown, rows, draft) {
      task = shown;
      labels = task.targets.map((id) => (task.choices.includes(draft?.labels[id]) ? draft.labels[id] : null));
      chips = task.targets.map((id, at) => {
        const chip = copyOf("act-chip").firstElementChild;
        rows.get(id).querySelector(".bubble").id = `target-${at}`;
        chip.setAttribute("aria-describedby", `target-${at}`);
        rows.get(id).querySelector(".said").append(chip);
        rows.get(id).addEventListener("click", () => moveTo(at));
        return chip;
      });
      buttons = task.choices.map(actButton);
      for (const button of buttons) button.addEventListener("click", () => choose(button.value));
      byId("acts").replaceChildren(...buttons);
      byId("acts").classList.toggle("many", buttons.length > FEW_ACTS);
      search.hidden = buttons.length <= FEW_ACTS;
      search.value = "";
      moveTo(firstUnlabelled() < 0 ? labels.length : firstUnlabelled());
    },
  };
}
