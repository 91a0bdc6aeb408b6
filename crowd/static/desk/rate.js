// Rating replies or whole dialogues: one key gives a score and moves on.
import { byId, copyOf, drawLine, onShortcut, reveal, say } from "./page.js";

const titleOf = (question) => document.querySelector(`#criteria dt[data-question=${question}]`).textContent;
const checkedIn = (group) => group.querySelector(":checked");

function drawScores(target, questions, draft, about) {
  const scores = document.createElement("div");
  scores.className = "scores";
  for (const question of questions) {
    const group = copyOf("score").firstElementChild;
    Object.assign(group.dataset, { target, question });
    group.firstElementChild.textContent = titleOf(question);
    group.ariaLabel = `${titleOf(question)}: ${about}`;
    for (const input of group.querySelectorAll("input")) {
      input.name = `${target} ${question}`;
      input.checked = draft?.ratings[target]?.[question] === Number(input.value);
    }
    scores.append(group);
  }
  return scores;
}

function drawRated(task, dialogue, number, draft) {
  const isWhole = dialogue.questions.length > 0;
  const card = copyOf(isWhole ? "rated-dialogue" : "rated-reply");
  const [heading, list] = [card.querySelector("h3"), card.querySelector("ol")];
  heading.querySelector("span").textContent = `${number} / ${task.dialogues.length}`;
  if (isWhole) list.append(drawLine("A", task.context.at(-1).text, false));
  dialogue.lines.forEach(({ id, text, questions }, index) => {
    const isB = isWhole && index % 2 === 0;
    const row = drawLine(isB ? "B" : "A", text, isB);
    if (!isWhole) row.querySelector(".speaker").remove();
    if (questions.length) row.querySelector(".said").append(drawScores(id, questions, draft, text));
    list.append(row);
  });
  if (isWhole) {
    card.querySelector(dialogue.lines[0].questions.length ? "[data-of=one]" : "[data-of=both]").remove();
    card.querySelector(".whole").append(drawScores(dialogue.id, dialogue.questions, draft, heading.textContent));
  }
  return card;
}

export function rating(form, changed) {
  // `position` is one past the end when everything has a score.
  let groups, position;

  function firstOpen(from = 0) {
    const open = [...groups.slice(from), ...groups].find((group) => !checkedIn(group));
    return open ? groups.indexOf(open) : groups.length;
  }

  function mark(index) {
    position = Math.max(0, Math.min(index, groups.length));
    groups.forEach((group, at) => group.setAttribute("aria-current", at === position));
    const done = groups.filter(checkedIn).length;
    Object.assign(byId("scored"), { max: groups.length, value: done });
    byId("scored-count").textContent = `${done} / ${groups.length}`;
  }

  function moveTo(index) {
    mark(index);
    const group = groups[position];
    const control = group ? (checkedIn(group) ?? group.querySelector("input")) : form.querySelector("button");
    control.focus({ preventScroll: true });
    reveal(group);
  }

  const indexOf = (event) => groups.indexOf(event.target.closest(".score"));
  byId("rated").addEventListener("focusin", (event) => mark(indexOf(event)));
  byId("rated").addEventListener("change", (event) => {
    mark(indexOf(event));
    changed();
  });
  onShortcut(form, (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1, Backspace: -1 }[event.key];
    if (step) moveTo(position + step);
    if (!/^[012]$/.test(event.key)) return Boolean(step);
    // A key that is held down must not score what has not been read.
    if (groups[position] && !event.repeat) {
      groups[position].querySelector(`[value="${event.key}"]`).click();
      moveTo(firstOpen(position));
    }
    return true;
  });

  return {
    answer() {
      const ratings = {};
      for (const group of groups.filter(checkedIn)) {
        (ratings[group.dataset.target] ??= {})[group.dataset.question] = Number(checkedIn(group).value);
      }
      return groups.some(checkedIn) ? { ratings } : null;
    },
    isComplete: () => groups.every(checkedIn),
    proceed() {
      say("unrated");
      moveTo(firstOpen());
    },
    show(task, rows, draft) {
      byId("rated").replaceChildren(...task.dialogues.map((each, index) => drawRated(task, each, index + 1, draft)));
      groups = [...byId("rated").querySelectorAll(".score")];
      const asked = new Set(groups.map((group) => group.dataset.question));
      for (const part of byId("criteria").querySelectorAll("[data-question]")) part.hidden = !asked.has(part.dataset.question);
      mark(firstOpen());
      byId("task").focus({ preventScroll: true });
      scrollTo(0, 0);
    },
  };
}
