// Chatting with each model in turn. The server keeps the lines, and the draft holds only what is still in the box.
import * as api from "./api.js";
import { composing, revealLastLine } from "./compose.js";
import * as drafts from "./drafts.js";
import { byId, copyOf, drawLine, say } from "./page.js";

const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 60_000;

/** Each try starts the task's time again, so a forgotten tab must not go on trying. */
async function pauseBeforeRetry(failures) {
  const wait = Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS);
  await new Promise((resolve) => setTimeout(resolve, wait));
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

export function chatting(form, changed, desk) {
  const box = composing(form, changed);
  // `index` is the chat on the page. One that is over stays there until the person moves on.
  let task, index;
  // The task whose reply is being asked for.
  let listening = null;

  const current = () => task.chats[index];
  const isLast = () => index === task.chats.length - 1;

  function draw() {
    const { lines, waiting, over } = current();
    const row = (text, own) => drawLine(own ? form.dataset.you : form.dataset.partner, text, own);
    const rows = [task.context.at(-1).text, ...lines].map((text, at) => row(text, at % 2 === 1));
    if (waiting) {
      rows.push(row(copyOf("typing").textContent, false));
      rows.at(-1).classList.add("typing");
    }
    byId("chat").replaceChildren(...rows);
    byId("chat-number").textContent = index + 1;
    byId("chat-count").textContent = task.chats.length;
    const written = Math.ceil(lines.length / 2);
    byId("line-count").textContent = task.may_give_up ? "" : `${Math.min(written + 1, task.turns)} / ${task.turns}`;
    byId("open-ended").hidden = byId("give-up").hidden = !task.may_give_up;
    byId("give-up").disabled = waiting || !lines.length;
    byId("talking").hidden = over;
    byId("chat-over").hidden = !over;
    byId("next-chat").hidden = isLast();
    byId("hand-in").hidden = !isLast();
    // An Enter meant for a line in the box must not pass over the model's last one unread.
    if (over) byId(box.answer() ? "task" : isLast() ? "hand-in" : "next-chat").focus({ preventScroll: true });
    revealLastLine();
  }

  function update(latest) {
    // Replies can overtake each other, and a chat only ever grows.
    const progress = ({ chats }) => chats.reduce((sum, chat) => sum + chat.lines.length + chat.over, 0);
    if (latest.id !== task.id || !desk.isShowing(latest) || progress(latest) < progress(task)) return;
    const isNews = progress(latest) > progress(task);
    // In place, so that a draft is kept with the task as it stands.
    Object.assign(task, latest);
    desk.watchExpiry(task);
    if (isNews) draw();
  }

  /** Ask for the reply that is owed until it comes. Meanwhile the person can type, or skip the task. */
  async function listen() {
    if (listening === task) return;
    const asked = (listening = task);
    const isOwed = () => task === asked && desk.isShowing(asked) && current().waiting;
    for (let failures = 0; isOwed(); failures += 1) {
      try {
        update((await api.listen(asked)).task);
      } catch (failure) {
        if (!(failure instanceof api.Failure)) throw failure;
        if (failure.code !== "offline" && desk.isShowing(asked)) {
          api.explain(failure);
          break;
        }
      }
      if (task !== asked || !desk.isShowing(asked)) break;
      if (current().waiting) {
        if (byId("status").dataset.said !== "no-reply") say("no-reply");
        revealLastLine();
        await pauseBeforeRetry(failures);
      } else {
        if (byId("status").dataset.said === "no-reply") say(null);
        byId("heard").textContent = current().lines.at(-1);
      }
    }
    if (listening === asked) listening = null;
  }

  function exchange(call, body, afterwards) {
    const asked = task;
    desk.attempt(async () => {
      const reply = await call(asked, body);
      say(null);
      update(reply.task);
      afterwards();
    });
  }

  function clearBox() {
    drafts.drop(task);
    box.fill(task, null);
  }

  function sendLine() {
    const line = { chat: index + 1, turn: current().lines.length + 1, text: box.answer().text };
    exchange(api.sayLine, line, () => {
      clearBox();
      listen();
    });
  }

  byId("give-up").addEventListener("click", () => exchange(api.giveUp, { chat: index + 1 }, () => {}));

  return {
    answer: box.answer,
    isComplete: () => current().over && isLast(),
    maySkip: () => !task.chats[0].lines.length || confirm(form.dataset.skipping),
    proceed() {
      if (current().over) {
        index += 1;
        draw();
        clearBox();
        listen();
      } else if (box.answer() && !current().waiting) {
        sendLine();
      }
    },
    show(shown, rows, draft) {
      task = shown;
      const unfinished = task.chats.findIndex((chat) => !chat.over);
      index = unfinished < 0 ? task.chats.length - 1 : unfinished;
      draw();
      // The page may have been left between sending a line and hearing that it had arrived.
      const hasArrived = current().waiting && current().lines.at(-1) === draft?.text?.trim();
      box.fill(task, hasArrived ? null : draft);
      listen();
    },
  };
}
