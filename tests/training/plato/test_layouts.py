import numpy as np
import pytest
import torch

from benchmarks.padded import generate_candidates, padded_latent_loss, padded_plain_loss, samples_of
from training.dialogues import Dialogues
from training.engine.optimisers import adamw
from training.packs import Pack
from training.plato.decoding import draw_tokens, write_candidates
from training.plato.layouts import BLANK, LAYOUTS, PaperLayout, TreeLayout
from training.plato.network import ARCHITECTURES
from training.plato.speaker import Speaker, imbalance


def loss_and_gradient(speaker, loss, layout):
    torch.manual_seed(1)
    value = loss(speaker, layout)
    gradients = torch.autograd.grad(value, list(speaker.parameters()), materialize_grads=True)
    return value, torch.cat([gradient.flatten() for gradient in gradients])


def tree_latent_loss(speaker, layout):
    return sum(speaker.latent_losses(layout)[:2])


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_packed_losses_and_gradients_equal_those_of_padded_samples(new_speaker, random_pack, architecture):
    speaker, layout = new_speaker(architecture), TreeLayout(*random_pack(len(architecture)))
    for packed, padded in ((Speaker.plain_loss, padded_plain_loss), (tree_latent_loss, padded_latent_loss)):
        ours, theirs = (loss_and_gradient(speaker, loss, layout) for loss in (packed, padded))
        torch.testing.assert_close(ours[0], theirs[0], rtol=1e-5, atol=0)
        assert (ours[1] - theirs[1]).norm() < 1e-4 * theirs[1].norm()


@torch.no_grad()
def test_plain_products_that_a_cpu_uses_in_bf16_give_the_loss_of_the_fused_kernel(new_speaker, random_pack):
    speaker, layout = new_speaker("llama"), TreeLayout(*random_pack(0))
    with torch.autocast("cpu", torch.bfloat16):
        rounded = speaker.plain_loss(layout)
    torch.testing.assert_close(rounded, speaker.plain_loss(layout), rtol=2e-3, atol=0)


@pytest.mark.parametrize("kind", LAYOUTS.values())
@torch.no_grad()
def test_a_token_reaches_only_the_rest_of_its_utterance_and_its_descendants(new_speaker, random_pack, kind):
    speaker, (pack, utterances, speakers) = new_speaker(), random_pack(0)
    network, ends = speaker.network, pack.subtree_ends()

    def states(texts):
        layout = kind(pack, texts, speakers)
        plain, generation = layout.plain(), layout.generation()
        second, _ = network(generation, speaker.latents[[0] * len(pack.replies)], speaker.recognise(layout)[1])
        return torch.stack([network(plain)[0][plain.scored], second[generation.scored]])

    before = states(utterances)
    places = [(reply, place) for reply in pack.replies for place in range(len(utterances[reply]))]
    for node, tokens in enumerate(utterances):
        if (place := len(tokens) // 2) == 0:
            continue
        changed = [*utterances[:node], [*tokens[:place], 2, *tokens[place + 1 :]], *utterances[node + 1 :]]
        reached = (states(changed) - before).abs().amax(dim=2) > 0
        assert (
            reached.tolist()
            == [[node < reply < ends[node] or (reply == node and at >= place) for reply, at in places]] * 2
        )


def test_paper_layout_is_that_of_plato_2():
    dialogues = Dialogues.from_turns([""] * 3)
    layout = PaperLayout(Pack.of(dialogues, [[2]], np.array([1, 2, 3])), [[3, 5], [3, 6], [3, 7]], dialogues.speakers)
    strip = layout.generation()
    assert strip.inputs.tolist() == [
        [BLANK, 3, 5, 3, 6, 3, 7],
        [0, 0, 0, 1, 1, 0, 0],
        [0, 2, 2, 1, 1, 0, 0],
        [0, 0, 1, 0, 1, 0, 1],
    ]
    assert (strip.first.tolist(), strip.targets.tolist()) == ([0, 0, 0, 0, 0, 5, 6], [7, 3])
    assert layout.recognition().first.tolist() == [0] * 7


def chat_layout(kind, contexts, replies):
    """Each context with the same number of replies below it."""
    dialogues, lasts = Dialogues.from_chains(contexts)
    reach = np.concatenate([np.arange(len(context)) + 1 for context in contexts])
    dialogues, rows = dialogues.answered(np.repeat(lasts, len(replies) // len(lasts)), replies)
    pack = Pack.of(dialogues, rows.reshape(len(lasts), -1), reach)
    return kind(pack, dialogues.texts_of(pack.rows), dialogues.speakers[pack.rows])


@pytest.mark.parametrize(("kind", "architecture"), [(TreeLayout, "gpt2"), (TreeLayout, "llama"), (PaperLayout, "gpt2")])
@torch.no_grad()
def test_cached_decoding_equals_reading_everything_again_at_each_step(new_speaker, kind, architecture):
    speaker, contexts = new_speaker(architecture), [[[3, 5, 6], [3, 7]], [[3, 9, 9, 8]]]
    draws, limits = np.random.default_rng(0).random((8, 9)), np.array([8] * 4 + [5] * 4)
    cached = write_candidates(speaker, chat_layout(kind, contexts, [[3]] * 8), draws, limits, 30, lambda x, _: x)
    assert len(set(map(len, cached))) > 2
    for number, written in enumerate(cached):
        for step, token in enumerate(written):
            layout = chat_layout(kind, [contexts[number // 4]], [[3, *written[:step]]])
            strip = layout.generation()
            states, _ = speaker.network(strip, speaker.latents[[number % 4]], speaker.recognise(layout)[1])
            assert draw_tokens(speaker.network.logits(states[strip.ends - 1]), draws[[number], step], 30) == [token]
        assert written[-1] == 3 or len(written) == limits[number]


@torch.no_grad()
def test_greedy_candidates_are_those_of_transformers_generate(new_speaker):
    speaker = new_speaker()
    layout = chat_layout(TreeLayout, [[[3, 5, 6], [3, 7]]], [[3]] * 4)
    context, (marker,) = samples_of(layout)[0]
    theirs = generate_candidates(speaker, context, marker, 1, 6).tolist()
    ours = write_candidates(speaker, layout, np.zeros((4, 7)), np.full(4, 6), 1, lambda logits, _: logits)
    assert [(tokens + [3] * 6)[: len(theirs[0])] for tokens in ours] == theirs


@pytest.mark.parametrize("kind", LAYOUTS.values())
def test_different_latents_learn_different_replies_to_one_context(new_speaker, kind):
    speaker, contexts = new_speaker("llama", latents=8), [[[3, 4, 5]]]
    replies = [[3, 10, 11, 12], [3, 14, 15, 16], [3, 20, 21, 22]]
    optimiser, layout = adamw(speaker.parameters(), 0.005), chat_layout(kind, contexts, replies * 4)
    for _ in range(150):
        likelihood, bag, posterior = speaker.latent_losses(layout)
        (likelihood + bag + 5 * imbalance(posterior)).backward()
        optimiser.step()
        optimiser.zero_grad()
    with torch.no_grad():
        greedy = np.zeros((8, 6)), np.full(8, 5), 1, lambda logits, _: logits
        written = write_candidates(speaker, chat_layout(kind, contexts, [[3]] * 8), *greedy)
        surprises, posterior = speaker.marginal_surprise(chat_layout(kind, contexts, replies))
    assert [written[latent] for latent in posterior.argmax(dim=1)] == [[*reply[1:], 3] for reply in replies]
    assert (-surprises).exp().sum() <= 1
