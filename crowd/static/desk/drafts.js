// Unsent answers, kept in the browser as {task, answer, sent}.
//
// A draft is filed under the worker and the utterance that it answers, not under the link or the task, so that it
// outlives both. `sent` means that it left and no reply came back: only sending it again tells what happened.
import { setup } from "./page.js";

const prefix = (kind) => `draft/${setup.project}/${setup.worker}/${kind}/`;
// Several studies can put the same utterance to one worker.
const isOfStudy = (task) => Boolean(task.dialogues ?? task.chats);
const keyOf = (task) => prefix(task.kind) + (isOfStudy(task) ? task.id : task.context.at(-1).id);

/** Work goes on without drafts where storage is full or switched off. */
function stored(action) {
  try {
    return action(localStorage);
  } catch {
    return undefined;
  }
}

export const isSameItem = (first, second) => keyOf(first) === keyOf(second);
export const find = (task) => stored((storage) => JSON.parse(storage.getItem(keyOf(task))));
export const drop = (task) => stored((storage) => storage.removeItem(keyOf(task)));

export function keep(task, answer, sent = false) {
  stored((storage) => storage.setItem(keyOf(task), JSON.stringify({ task, answer, sent })));
}

export function all(kind) {
  const entries = stored(Object.entries) ?? [];
  return entries.filter(([key]) => key.startsWith(prefix(kind))).map(([, draft]) => JSON.parse(draft));
}
