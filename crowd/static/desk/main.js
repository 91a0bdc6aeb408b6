// The worker's desk: fetch a task, keep its draft, send the answer, and wait when there is nothing to do.
import * as api from "./api.js";
import * as drafts from "./drafts.js";
import { labelling } from "./label.js";
import { byId, copyOf, drawDialogue, say, setup } from "./page.js";
import { offerReport } from "./report.js";
import { reviewing } from "./review.js";
import { writing } from "./write.js";

const EDITORS = { write: writing, label: labelling, review: reviewing };
// Few workers take part in studies, so the others do not load them.
if (setup.kinds.includes("rate")) {
  const [{ chatting }, { rating }] = await Promise.all([import("./chat.js"), import("./rate.js")]);
  Object.assign(EDITORS, { chat: chatting, rate: rating });
}
// A rater should not have to find out which of these the open study needs.
const PARTNERS = { chat: "rate", rate: "chat" };
// Seconds between checks. The reasons not named here change only when the admin or the clock does something.
const WAITS = { all_held: 5, waiting_for_other_role: 4, nothing_for_you: 10 };
const LONG_WAIT = 30;
const RETRY_WAIT = 5;
// These go once the worker moves on. Those about pay or access stay until the next answer.
const PASSING_MESSAGES = ["sent", "skipped", "reported", "offline", "refused", "unlabelled", "unrated"];

// What an editor needs if it talks to the server in mid-task.
const desk = { attempt, watchExpiry, isShowing: (shown) => shown.id === task?.id };
const editors = Object.fromEntries(setup.kinds.map((name) => [name, EDITORS[name](document.forms[name], keepDraft, desk)]));
const tabs = document.querySelectorAll("#kinds button");
let kind;
let task = null;
let busy = false;
// What happens by itself if the worker does nothing: another check, or another try.
let planned = null;
let planTimer, expiryTimer;

function plan(step, seconds) {
  clearTimeout(planTimer);
  planned = step;
  // The jitter keeps a room full of waiting workers from asking at the same instant.
  if (step) planTimer = setTimeout(runPlanned, seconds * (900 + 200 * Math.random()));
}

function runPlanned() {
  // A hidden tab must not take a task that nobody is there to do.
  if (!document.hidden) planned?.();
}

/** Make one exchange with the server at a time, and try it again later if the server cannot be reached. */
async function attempt(exchange) {
  if (busy) return;
  plan(null);
  setBusy(true);
  try {
    await exchange();
  } catch (failure) {
    if (!(failure instanceof api.Failure)) throw failure;
    if (failure.code === "offline") plan(() => attempt(exchange), RETRY_WAIT);
    api.explain(failure);
  } finally {
    setBusy(false);
  }
}

function setBusy(value) {
  busy = value;
  byId("dock").classList.toggle("busy", busy);
  for (const box of document.querySelectorAll(".composer textarea")) box.readOnly = busy;
}

function keepDraft() {
  if (busy) return;
  // The worker has changed their answer, so the one that failed to go must not be sent behind their back.
  plan(null);
  if (PASSING_MESSAGES.includes(byId("status").dataset.said)) say(null);
  const answer = editors[kind].answer();
  if (answer) drafts.keep(task, answer);
  else drafts.drop(task);
}

function showTask(shown) {
  task = shown;
  plan(null);
  clearTimeout(expiryTimer);
  byId("task").hidden = !task;
  byId("idle").hidden = true;
  for (const name of setup.kinds) document.forms[name].hidden = name !== task?.kind;
  byId("dock").parentElement.dataset.kind = task?.kind ?? "";
  showUnsent();
  if (!task) return;
  editors[kind].show(task, drawDialogue(task), drafts.find(task)?.answer);
  offerReport(task);
  watchExpiry(task);
}

function watchExpiry(shown) {
  clearTimeout(expiryTimer);
  if (byId("status").dataset.said === "expired") say(null);
  expiryTimer = setTimeout(() => say("expired"), api.timeUntil(shown.expires_at));
}

/** Offer the drafts of tasks that were lost when their lease ran out. They can still be sent. */
function showUnsent() {
  const others = drafts.all(kind).filter((draft) => !task || !drafts.isSameItem(draft.task, task));
  const notices = others.map((draft) => {
    const notice = copyOf("unsent-draft");
    notice.querySelector(".as-typed").textContent = draft.answer.text ?? draft.task.context.at(-1).text;
    notice.querySelector("[value=resume]").addEventListener("click", () => busy || showTask(draft.task));
    notice.querySelector("[value=discard]").addEventListener("click", () => {
      drafts.drop(draft.task);
      showUnsent();
    });
    return notice;
  });
  byId("unsent").replaceChildren(...notices);
}

/** The reply, or if it has no task, one that has a task of the partner kind. */
async function orPartner(reply) {
  if (reply.task || !PARTNERS[kind]) return reply;
  const other = await api.next(PARTNERS[kind]).catch(() => reply);
  if (other.task && !editors[other.task.kind]) {
    // A study with chats has opened since the page was made.
    location.assign(`?kind=${other.task.kind}`);
    return reply;
  }
  if (other.task) choose(other.task.kind);
  return other.task || reply.reason === "finished" ? other : reply;
}

function present(reply, message) {
  if (api.leadToStep(reply.reason)) return;
  byId("earned").textContent = reply.earned_text;
  // While the worker waits, what was said of their last answer stays up.
  if (message || reply.task || byId("status").dataset.said === "offline") say(message);
  // Redrawing an unchanged wait would drop the focus and make a screen reader repeat it.
  const stillWaiting = !reply.task && !byId("idle").hidden && byId("reason").dataset.reason === reply.reason;
  if (!stillWaiting) showTask(reply.task);
  if (reply.task) return;
  if (!stillWaiting) byId("reason").replaceChildren(copyOf(`reason-${reply.reason}`));
  byId("reason").dataset.reason = reply.reason;
  byId("idle").hidden = false;
  plan(fetchTask, WAITS[reply.reason] ?? LONG_WAIT);
}

function outcomeOf(reply) {
  if (reply.outcome === "late") return reply.paid ? "late-paid" : "late-unpaid";
  return reply.repeated ? "repeated" : "sent";
}

const fetchTask = () => attempt(async () => present(await orPartner(await api.next(kind))));

function send(answer) {
  const answered = task;
  return attempt(async () => {
    drafts.keep(answered, answer, true);
    try {
      const reply = await api.answer(answered, answer);
      drafts.drop(answered);
      byId("briefing")?.remove();
      present(await orPartner(reply), outcomeOf(reply));
    } catch (failure) {
      if (failure.code !== "offline") drafts.keep(answered, answer);
      throw failure;
    }
  });
}

function skip() {
  if (editors[kind].maySkip?.() === false) return;
  const skipped = task;
  return attempt(async () => {
    const reply = await api.skip(skipped).catch((failure) => {
      if (failure.code === "gone") return api.next(kind);
      throw failure;
    });
    drafts.drop(skipped);
    present(await orPartner(reply), "skipped");
  });
}

function choose(chosen) {
  kind = chosen;
  // The address keeps the kind of work through a reload, and the language form keeps it through its redirect.
  if (tabs.length) history.replaceState(null, "", `?kind=${kind}`);
  document.querySelector(".languages [name=next]").value = location.pathname + location.search;
  for (const tab of tabs) tab.ariaCurrent = tab.value === kind ? "true" : null;
}

function start(chosen) {
  if (busy) return;
  choose(chosen);
  say(null);
  const unconfirmed = drafts.all(kind).find((draft) => draft.sent);
  showTask(unconfirmed?.task ?? null);
  clearTimeout(expiryTimer);
  if (unconfirmed) send(unconfirmed.answer);
  else fetchTask();
}

for (const [name, editor] of Object.entries(editors)) {
  document.forms[name].addEventListener("submit", (event) => {
    event.preventDefault();
    if (editor.isComplete()) send(editor.answer() ?? {});
    else editor.proceed?.();
  });
}
for (const tab of tabs) tab.addEventListener("click", () => start(tab.value));
// The second half of a double click would skip the next task unseen.
byId("skip").addEventListener("click", (event) => event.detail > 1 || skip());
byId("check").addEventListener("click", fetchTask);
addEventListener("online", runPlanned);
document.addEventListener("visibilitychange", runPlanned);

start(setup.kinds.find((name) => name === new URLSearchParams(location.search).get("kind")) ?? setup.kinds[0]);
