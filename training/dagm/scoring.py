"""The figures of a trained DAGM."""

from collections import Counter
from statistics import fmean
from typing import Any

import numpy as np
from scipy import stats

from dialoguegraph.words import distinct, segmenter
from training.dagm.model import MOST_TURNS, POLICIES, Dagm, cues_at, draw, prefer
from training.dagm.selfplay import Arena, Talk
from training.dagm.stages import next_act_logits
from training.dialogues import Dialogues, chunks
from training.replies import Replies


def luck(test: Replies) -> np.ndarray:
    return np.random.default_rng(0).random(len(test))


def distinct_2(model: Dagm, test: Replies, acts: np.ndarray, language: str) -> float | None:
    """Of a reply in place of each test reply, drawn from the best of the beam as in a chat."""
    replies = map(draw, model.search(cues_at(test.dialogues, test.parents, acts)), luck(test))
    return distinct(map(segmenter(language), map(model.detokenize, replies)), 2)


def force_act(model: Dagm, test: Replies, act: int) -> dict[str, Any]:
    """Force an act on every test context as a chat does, and ask the classifier which act it finds."""
    cues = cues_at(test.dialogues, test.parents, act)
    beams = model.search(cues)
    confirmed = model.confirms(cues, beams)
    replies = map(draw, map(prefer, beams, confirmed), luck(test))
    return {
        "act": model.acts[act],
        "act_match": fmean(found.any() for found in confirmed),
        "act_match_unchecked": fmean(found.mean() for found in confirmed),
        "commonest_reply": max(Counter(map(model.detokenize, replies)).values()) / len(test),
    }


def score_control(model: Dagm, test: Replies) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    per_act = [force_act(model, test, act) for act in model.known_acts]
    metrics = {name: fmean(row[name] for row in per_act) for name in ("act_match", "act_match_unchecked")}
    return metrics | {"commonest_reply": max(row["commonest_reply"] for row in per_act)}, per_act


def choose_acts(model: Dagm, policy: str, replies: Replies, acts: np.ndarray) -> np.ndarray:
    parts = [next_act_logits(model, policy, replies, rows, acts).argmax(dim=1).cpu() for rows in chunks(replies.rows)]
    return np.concatenate(parts)


def score_policy(model: Dagm, train: Replies, test: Replies, acts: np.ndarray) -> dict[str, float]:
    """The supervised policy against a table of the commonest act after each act."""
    table = np.zeros((len(model.acts),) * 2)
    np.add.at(table, (acts[train.parents], acts[train.rows]), 1)
    return {
        "policy_accuracy": float((choose_acts(model, "sl", test, acts) == acts[test.rows]).mean()),
        "bigram_accuracy": float((table.argmax(axis=1)[acts[test.parents]] == acts[test.rows]).mean()),
    }


def open_talks(model: Dagm, texts: list[str]) -> list[Talk]:
    acts = model.tag(*Dialogues.from_chains([[text] for text in texts]))
    return [Talk((text,), (act,)) for text, act in zip(texts, acts.tolist(), strict=True)]


def play_both(model: Dagm, texts: list[str]) -> dict[str, list[Talk]]:
    """Each policy's dialogues, from the same openers and with the same luck."""
    openers = open_talks(model, texts)
    arena, draws = Arena(model), np.random.default_rng(0).random((len(openers), MOST_TURNS))
    return {name: arena.play(model.policy(name), openers, draws) for name in POLICIES}


def score_self_play(model: Dagm, openers: list[str]) -> tuple[dict[str, Any], dict[str, list[float]]]:
    """The metrics, and each policy's share of each act."""
    played, metrics, mixes = play_both(model, openers), {}, {}
    lengths = {name: np.array([len(talk) for talk in talks]) for name, talks in played.items()}
    for name, talks in played.items():
        metrics[f"length_{name}"] = float(lengths[name].mean())
        metrics[f"relevance_{name}"] = fmean(talk.relevance for talk in talks)
        counts = np.bincount([act for talk in talks for act in talk.acts[1:]], minlength=len(model.acts))
        mixes[name] = (counts / counts.sum()).tolist()
    gains = lengths["rl"] - lengths["sl"]
    # Dialogues from one opener are not independent, so the error is that of the openers' totals.
    totals = np.bincount(np.unique(openers, return_inverse=True)[1], gains - gains.mean())
    bounds: dict[str, Any] = dict.fromkeys(["length_gain_low", "length_gain_high"])
    if len(totals) > 1:
        margin = stats.t.ppf(0.975, len(totals) - 1) * stats.sem(totals) * len(totals) / len(gains)
        bounds = dict(zip(bounds, (float(gains.mean() - margin), float(gains.mean() + margin)), strict=True))
    return metrics | bounds, mixes
