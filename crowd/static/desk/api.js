// The worker API. Every call can be repeated safely.
import { say, setup } from "./page.js";

const PATIENCE_MS = 20_000;
const MODEL_PATIENCE_MS = 150_000;
let clockError = 0;

/** A call that failed. `code` names a message on the page, or the step that the worker must take first. */
export class Failure extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** Go to the page of a step that the worker must take before their next task, if `code` names one. */
export function leadToStep(code) {
  const isStep = ["consent", "qualification"].includes(code);
  if (isStep) location.assign(code);
  return isStep;
}

/** Tell the worker why a call failed. */
export function explain(failure, place) {
  if (!leadToStep(failure.code)) say(failure.code, failure.message, place);
}

/** Milliseconds until a time, by the server's clock: the device's may be wrong. */
export const timeUntil = (time) => Date.parse(time) - Date.now() + clockError;

async function post(path, body, patience = PATIENCE_MS) {
  let response, reply;
  try {
    response = await fetch(`/api/v1/${path}`, {
      method: "POST",
      headers: {
        Authorization: `Bearer ${setup.token}`,
        "Accept-Language": document.documentElement.lang,
        "Content-Type": "application/json",
      },
      body: JSON.stringify(body),
      credentials: "omit",
      signal: AbortSignal.timeout(patience),
    });
    reply = await response.json();
  } catch {
    throw new Failure("offline");
  }
  clockError = Date.now() - Date.parse(response.headers.get("Date")) || 0;
  if (response.ok) return reply;
  if (response.status === 401) throw new Failure("dead-link");
  if (response.status === 404) throw new Failure("gone");
  if (response.status === 429 || response.status >= 500) throw new Failure("offline");
  if (["blocked", "consent", "qualification"].includes(reply.code)) throw new Failure(reply.code);
  throw new Failure("refused", reply.detail ?? Object.values(reply).flat().join(" "));
}

export const next = (kind) => post(`projects/${setup.project}/next`, { kind });
export const answer = (task, body) => post(`tasks/${task.id}/answer`, body);
export const skip = (task) => post(`tasks/${task.id}/skip`, {});
export const sayLine = (task, body) => post(`tasks/${task.id}/say`, body);
export const listen = (task) => post(`tasks/${task.id}/listen`, {}, MODEL_PATIENCE_MS);
export const giveUp = (task, body) => post(`tasks/${task.id}/give-up`, body);
export const report = (task, body) => post(`tasks/${task.id}/report`, body);
