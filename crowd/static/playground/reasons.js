// Why a model said what it said.
import { piece, setup } from "./pieces.js";

/** The elements that explain a line. With `choose`, an act's reply can be put in its place. */
export function reasonsFor(line, language, choose) {
  if (!line) return [piece("no-reply")];
  const { reply } = line;
  if (reply.candidates.length) return [topic(reply), candidates(reply, language)];
  return [Object.keys(reply.act_probabilities).length ? acts(line, language, choose) : piece("no-reasons")];
}

function topic({ topic_score: score, threshold, switched }) {
  if (score === null) return piece("no-topic");
  const measure = `Your line scored ${score.toFixed(3)} against a threshold of ${threshold.toFixed(3)}`;
  const part = piece("topic", {
    verdict: switched ? "Switched" : "Same topic",
    sentence: `${measure}, so the model ${switched ? "read it alone" : "read the turns before it too"}.`,
  });
  part.querySelector(".badge").classList.add(switched ? "warning" : "success");
  part.querySelector(".score").setAttribute("width", `${100 * score}%`);
  for (const end of ["x1", "x2"]) part.querySelector("line").setAttribute(end, `${100 * threshold}%`);
  return part;
}

function scored(id, share, language, texts) {
  const row = piece(id, { ...texts, share: `${Math.round(100 * share)}%` });
  row.querySelector("progress").value = share;
  row.querySelector("[data-text]").lang = language;
  return row;
}

function candidates(reply, language) {
  const part = piece("candidates");
  const rows = reply.candidates.map(({ text, score, flaw }) => scored("candidate", score, language, { text, flaw }));
  part.querySelector("ol").append(...rows);
  return part;
}

function acts(line, language, choose) {
  const { act: own, act_probabilities: probabilities, act_replies: replies } = line.reply;
  const choice = line.act === own ? `The policy chose ${own}.` : `The policy chose ${own}, and you chose ${line.act}.`;
  const part = piece("acts", { sentence: choose ? `${choice} Pick an act to go on with its reply.` : choice });
  for (const [act, probability] of Object.entries(probabilities).sort(([, a], [, b]) => b - a)) {
    const title = Object.hasOwn(setup.acts, act) ? setup.acts[act] : "";
    const isKnown = Object.hasOwn(replies, act);
    const text = isKnown ? replies[act] : "No training reply had this act.";
    const row = scored("act", probability, isKnown ? language : "en", { act, title, text });
    row.setAttribute("aria-pressed", act === line.act);
    row.disabled = !choose || !isKnown;
    row.addEventListener("click", () => choose(act));
    part.querySelector(".ranking").append(row);
  }
  return part;
}
