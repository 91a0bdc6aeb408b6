"""PLATO-JDS: the topic switch, one candidate for each latent, and the ranker."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import softmax
from tokenizers import Tokenizer

from dialoguegraph.chat import Candidate, Prompt, Reply
from dialoguegraph.recipes import PlatoSettings
from training.dialogues import Dialogues, chunks
from training.generator import Generator, chance_of
from training.packs import Pack, Window
from training.plato.coherence import Coherence
from training.plato.decoding import write_candidates
from training.plato.flaws import find_flaws
from training.plato.layouts import LAYOUTS, Layout
from training.plato.network import Network
from training.plato.speaker import Speaker
from training.ranking.encoder import EncoderRanker
from training.topic.discriminator import TopicDiscriminator

RANKER_FOLDER = "ranker"
PAIRS_AT_ONCE = 32


class Plato(Generator):
    settings: PlatoSettings
    ranker: Coherence | EncoderRanker

    def __init__(
        self,
        settings: PlatoSettings,
        tokenizer: Tokenizer,
        network: Network,
        language: str,
        discriminator: TopicDiscriminator | None,
    ) -> None:
        super().__init__(settings, tokenizer, network.end)
        self.speaker, self.language = Speaker(network, settings.latents), language
        self.window = Window(settings.turns, settings.context_tokens)
        # In a list, it stays out of this model's weights: it is a model of its own, in a folder of its own.
        self.discriminators = [discriminator] if discriminator else []
        self.threshold = (settings.threshold or discriminator.threshold) if discriminator else None

    def save_parts(self, folder: Path) -> None:
        super().save_parts(folder)
        self.speaker.network.save_config(folder)
        if isinstance(self.ranker, EncoderRanker):
            (folder / RANKER_FOLDER).mkdir()
            self.ranker.save_parts(folder / RANKER_FOLDER)

    def lay_out(self, dialogues: Dialogues, pack: Pack, layout: str = "") -> Layout:
        utterances = self.tokenize(dialogues.texts_of(pack.rows))
        return LAYOUTS[layout or self.settings.layout](pack, utterances, dialogues.speakers[pack.rows])

    def reach_of(self, dialogues: Dialogues, rows: np.ndarray) -> np.ndarray:
        lengths = self.count_tokens(dialogues, dialogues.ancestors(rows, self.window.turns - 1))
        return self.window.slide(dialogues, lengths, rows)

    def pair_up(self, dialogues: Dialogues, contexts: np.ndarray, replies: np.ndarray) -> Layout:
        """Each context followed by a reply that may come from elsewhere, for stage 2.2."""
        chains, lasts = Dialogues.from_chains([dialogues.turns_to(row, self.window.turns) for row in contexts])
        chains, rows = chains.answered(lasts, dialogues.texts_of(replies))
        return self.lay_out(chains, Pack.of(chains, rows[:, None], self.reach_of(chains, lasts)), "paper")

    def coherence(self, dialogues: Dialogues, contexts: np.ndarray, replies: np.ndarray) -> np.ndarray:
        if isinstance(self.ranker, EncoderRanker):
            return self.ranker.scores(dialogues, contexts, replies)
        parts = chunks(np.column_stack([contexts, replies]), PAIRS_AT_ONCE)
        return np.concatenate([self.ranker(self.pair_up(dialogues, *part.T)).cpu().numpy() for part in parts])

    def switch_topics(self, prompts: Sequence[Prompt]) -> tuple[list[Sequence[str]], list[float | None]]:
        """Each dialogue from the last input that changed its topic, and the score of its latest input.

        Earlier inputs are scored again, so that a switch lasts without any state being kept.
        """
        turns = self.window.turns
        chats = [prompt.turns[-2 * turns :] for prompt in prompts]
        kept: list[Sequence[str]] = [chat[-turns:] for chat in chats]
        latest: list[float | None] = [None] * len(prompts)
        inputs = [
            (number, back)
            for number, chat in enumerate(chats)
            if self.discriminators and prompts[number].switch
            for back in reversed(range(0, min(turns, len(chat) - 1), 2))
        ]
        if inputs and self.threshold is not None:
            dialogues, lasts = Dialogues.from_chains(chats)
            scores = self.discriminators[0].scores(
                dialogues, np.array([lasts[number] - back for number, back in inputs])
            )
            for (number, back), score in zip(inputs, scores.tolist(), strict=True):
                latest[number] = score
                if score < self.threshold:
                    kept[number] = chats[number][-back - 1 :]
        return kept, latest

    def write(self, prompts: Sequence[Prompt], contexts: Sequence[Sequence[str]]) -> tuple[list[list[int]], np.ndarray]:
        """The tokens of every prompt's candidates, and the number of tokens that were read for each prompt."""
        count = self.settings.latents
        dialogues, lasts = Dialogues.from_chains(contexts)
        reach = self.reach_of(dialogues, lasts)
        dialogues, rows = dialogues.answered(np.repeat(lasts, count), [""] * (count * len(lasts)))
        layout = self.lay_out(dialogues, Pack.of(dialogues, rows.reshape(-1, count), reach))
        draws = np.vstack([chance_of(prompt).random((count, self.settings.max_tokens + 1)) for prompt in prompts])
        limits = np.repeat([self.limit_of(prompt) for prompt in prompts], count)
        written = write_candidates(self.speaker, layout, draws, limits, self.settings.top_k, self.silence)
        return written, layout.pack.sum_above(layout.sizes)[layout.pack.replies[::count]]

    def compose(self, prompts: Sequence[Prompt]) -> list[Reply]:
        count, (contexts, topic_scores) = self.settings.latents, self.switch_topics(prompts)
        contexts = list(map(self.endings, contexts))
        written, read = self.write(prompts, contexts)
        texts = [self.detokenize(token for token in tokens if token != self.end) for tokens in written]
        cut = [tokens[-1] != self.end for tokens in written]
        dialogues, lasts = Dialogues.from_chains(contexts)
        dialogues, rows = dialogues.answered(np.repeat(lasts, count), texts)
        shares = softmax(self.coherence(dialogues, dialogues.parents[rows], rows).reshape(-1, count), axis=1)
        replies = []
        for number, (context, score) in enumerate(zip(contexts, topic_scores, strict=True)):
            own = slice(number * count, (number + 1) * count)
            flaws = find_flaws(self.language, context, texts[own], cut[own])
            # A whole sentence that repeats something still beats half a sentence, and that beats none.
            empty = [not text for text in texts[own]]
            order = np.lexsort((-shares[number], np.array(flaws) != "", cut[own], empty)).tolist()
            best = own.start + order[0]
            reply = Reply(
                texts[best],
                cut[best],
                prompt_tokens=int(read[number]),
                reply_tokens=len(written[best]) - (not cut[best]),
                switched=score is not None and score < (self.threshold or 0),
                topic_score=score,
                threshold=self.threshold,
                candidates=[Candidate(texts[own][n], float(shares[number, n]), flaws[n]) for n in order],
            )
            replies.append(reply)
        return replies
