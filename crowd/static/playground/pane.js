// One model's chat. It is saved before the model is asked, so neither a failure nor a reload loses a line.
import { piece, setup } from "./pieces.js";
import { reasonsFor } from "./reasons.js";

// Seconds between tries: enough in all for the model process to come back.
const WAITS = [1, 2, 2, 4, 8, 15];

/** Resolves to {result}, or to {problem, passing}, where `passing` says that waiting may help. */
async function call(url, body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
  try {
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
    if (response.redirected || response.status === 403) return { problem: "You are signed out. Sign in, and reload this page." };
    if (response.ok) return { result: await response.json() };
    const { detail } = await response.json().catch(() => ({}));
    return { problem: detail ?? `The server answered with error ${response.status}.`, passing: response.status > 500 };
  } catch {
    return { problem: "The server cannot be reached.", passing: true };
  }
}

export class Pane {
  /** `lines` are {text} for the person's, and {text, act, reply} for the model's. */
  constructor(element, why, key, changed) {
    Object.assign(this, { element, why, key, changed, model: element.dataset.model, round: 0 });
    this.retry = element.querySelector(".state button");
    this.retry.addEventListener("click", () => this.ask());
    try {
      this.lines = JSON.parse(sessionStorage.getItem(key)) ?? [];
    } catch {
      this.lines = [];
    }
  }

  get isUnanswered() {
    return this.lines.length > 0 && !this.lines.at(-1).reply;
  }

  async open() {
    this.draw();
    if (this.isUnanswered) return this.ask();
    this.report("Loading the model…");
    const { problem, passing } = await call(setup.load, { model: this.model });
    if (this.round === 0) this.report(passing ? "" : problem, { failed: true });
  }

  say(text) {
    this.lines.push({ text });
    this.keep();
    return this.ask();
  }

  restart() {
    this.round += 1;
    this.lines = [];
    this.keep();
    this.report("");
  }

  async ask() {
    const round = ++this.round;
    const turns = this.lines.slice(-setup.mostTurns).map((line) => line.text);
    // Each try at an outside endpoint may cost money.
    const waits = "outside" in this.element.dataset ? [] : [...WAITS];
    this.report("Thinking…");
    while (round === this.round) {
      const { result, problem, passing } = await call(setup.reply, { model: this.model, turns });
      if (round !== this.round) return;
      if (result) {
        this.lines.push({ text: result.text, act: result.act, reply: result });
        this.keep();
        return this.report("");
      }
      if (!passing || !waits.length) return this.report(problem, { failed: true });
      this.report(`${problem} Your line is kept, and is being sent again…`);
      await new Promise((resolve) => setTimeout(resolve, 1000 * waits.shift()));
    }
  }

  report(text, { failed = false } = {}) {
    this.element.querySelector("[role=status]").textContent = text ?? "";
    this.element.querySelector(".state").classList.toggle("failed", failed);
    this.retry.hidden = !(failed && this.isUnanswered);
    this.changed();
  }

  keep() {
    try {
      sessionStorage.setItem(this.key, JSON.stringify(this.lines));
    } catch {
      // The chat goes on unsaved where storage is full or switched off.
    }
    this.draw();
  }

  /** Rows that are already there stay, so that a screen reader announces only what is new. */
  draw() {
    const list = this.element.querySelector(".chat");
    if (!this.lines.length) list.replaceChildren();
    list.append(...this.lines.slice(list.children.length).map((line) => this.rowOf(line)));
    list.parentElement.scrollTop = list.parentElement.scrollHeight;
    this.explain(this.lines.findLast((line) => line.reply));
  }

  rowOf(line) {
    if (!line.reply) return piece("own-line", { text: line.text });
    const row = piece("model-line", { text: line.text, note: line.act ?? (line.reply.switched ? "Switched topic" : "") });
    row.querySelector("button").addEventListener("click", () => {
      this.explain(line);
      this.why.scrollIntoView({ block: "nearest" });
    });
    return row;
  }

  explain(line) {
    const rows = this.element.querySelector(".chat").children;
    this.lines.forEach((each, index) => rows[index].querySelector("button")?.setAttribute("aria-pressed", each === line));
    // Later turns answered an earlier reply as it was, so only the last can be changed.
    const choose = line === this.lines.at(-1) ? (act) => this.choose(line, act) : null;
    this.why.replaceChildren(...reasonsFor(line, this.why.dataset.language, choose));
  }

  choose(line, act) {
    Object.assign(line, { act, text: line.reply.act_replies[act] });
    this.element.querySelector(".chat").lastElementChild.remove();
    this.keep();
    this.why.querySelector("[aria-pressed=true]").focus();
  }
}
