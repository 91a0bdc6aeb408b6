import numpy as np
import pytest
import torch
import transformers

from dialoguegraph.forest import Forest
from training.dialogues import Dialogues
from training.packs import Pack
from training.plato.network import Network
from training.plato.speaker import Speaker

SIZES = {"vocab_size": 30, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "eos_token_id": 3}


@pytest.fixture
def new_speaker():
    def make(architecture="gpt2", latents=4):
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(
            architecture, **SIZES, intermediate_size=24, num_key_value_heads=1, head_dim=8, initializer_range=0.3
        )
        speaker = Speaker(Network(transformers.AutoModelForCausalLM.from_config(config), turns=40), latents)
        for table in (speaker.network.roles, speaker.network.turns):
            torch.nn.init.normal_(table, std=0.3)
        return speaker.eval()

    return make


@pytest.fixture
def random_pack():
    """A pack of ragged trees in which most nodes are replies, its utterances and its speakers."""

    def make(seed, size=30):
        random = np.random.default_rng(seed)
        parents = np.array([random.integers(max(0, row - 4), row) if row % 17 else -1 for row in range(size)])
        dialogues = Dialogues([""] * size, np.zeros(size, int), parents, None)
        forest = Forest(None, parents)
        order, reach = forest.depth_first(), forest.sum_above(np.ones(size, int))
        replies = order[(parents[order] >= 0) & (random.random(size) < 0.8)]
        pack = Pack.of(dialogues, [replies], reach)
        utterances = [[3, *random.integers(4, 30, random.integers(0, 7)).tolist()] for _ in pack.rows]
        return pack, utterances, random.integers(0, 2, len(pack.rows))

    return make
