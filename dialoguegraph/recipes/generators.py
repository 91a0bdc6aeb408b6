"""The settings of the two generators."""

from dataclasses import dataclass

from dialoguegraph.recipes.settings import Settings, setting


@dataclass(frozen=True)
class GeneratorSettings(Settings):
    optimiser: str = setting(
        "muon", "Muon or AdamW with a rate that falls to zero, or the paper's way", choices=("muon", "adamw", "paper")
    )
    reply_tokens: int = setting(40, "Most tokens in a generated reply", 1, 256)
    test_replies: int = setting(1000, "Most test replies that the metrics are measured on", 10, 10_000)


@dataclass(frozen=True)
class PlatoSettings(GeneratorSettings):
    layout: str = setting("tree", "Compute each utterance once, or each sample by itself", choices=("tree", "paper"))
    latents: int = setting(20, "Discrete latents, and so candidates for each reply", 1, 100)
    balance: float = setting(2.0, "Weight of the loss that keeps all latents in use. 0 is the paper's", 0, 100)
    turns: int = setting(8, "Most earlier utterances that are read", 1, 64)
    context_tokens: int = setting(192, "Most tokens of earlier utterances that are read", 16, 8192)
    pair_epochs: int = setting(2, "Most passes of stage 1. 'epochs' is for stage 2.1", 1, 10_000)
    ranker: str = setting("encoder", "Start stage 2.2 from 'encoder', or from stage 1", choices=("encoder", "plato"))
    ranker_epochs: int = setting(1, "Most passes of stage 2.2", 1, 10_000)
    ranker_replies: int = setting(0, "Most replies that stage 2.2 learns from. 0 is all", 0, 10**9)
    encoder: str = setting("", "The backbone of the ranker and of a new discriminator. Empty follows the language")
    encoder_rate: float = setting(1e-4, "Peak learning rate of a pretrained ranker", 1e-9, 10)
    top_k: int = setting(10, "Likeliest tokens among which each next one is drawn", 1, 400)
    threshold: float = setting(0.0, "Score below which the topic has changed. 0 keeps the discriminator's", 0, 1)


@dataclass(frozen=True)
class DagmSettings(GeneratorSettings):
    unused = ("backbone", "layers")

    acts: str = setting("on", "'off' trains the generator alone, the paper's S2SA baseline", choices=("on", "off"))
    embedding: int = setting(128, "Size of the generator's word vectors. 'width' is that of its GRUs", 8, 4096)
    beam: int = setting(5, "Width of the beam. Replies are drawn from its best 5", 1, 100)
    guidance: float = setting(0.3, "How far decoding leans away from what would be said with no act and context", 0, 5)
    contrast: float = setting(3.0, "How far decoding leans away from what the other acts would say", 0, 20)
    repetition: float = setting(0.9, "Cosine above which two utterances count as a repeat", 0.01, 1)
    updates: int = setting(30, "Most policy updates in self-play", 1, 10**6)
    dialogues: int = setting(12, "Dialogues played for each update", 1, 1000)
    states: int = setting(1, "Turns of each dialogue at which every act is tried", 1, 20)
    rollouts: int = setting(2, "Continuations that estimate the reward of an act", 1, 100)
    length_weight: float = setting(0.67, "Weight of the dialogue's length in the reward", 0, 1000)
    relevance_weight: float = setting(0.33, "Weight of the replies' relevance in the reward", 0, 1000)
    relevance_loss: float = setting(0.03, "Share of relevance that self-play may cost. 1 is no limit", 0, 1)
    policy_rate: float = setting(2e-3, "Learning rate of the policy in self-play", 1e-9, 10)
    test_dialogues: int = setting(1000, "Self-play dialogues that the lengths are measured on", 2, 10_000)
