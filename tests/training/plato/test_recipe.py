import math
import shutil
from dataclasses import replace

import numpy as np
import pytest
import transformers

from benchmarks.trigram import Trigram
from dialoguegraph.chat import Prompt
from dialoguegraph.errors import Refused
from dialoguegraph.splits import TRAIN
from tests.training.corpora import make_corpus, with_column
from training import load_model
from training.engine.loop import Loop
from training.plato.flaws import find_flaws
from training.plato.stages import COHERENCE, LATENTS, PAIRS, borrow_replies
from training.replies import split_replies, unseen_replies
from training.text.tokens import learn_tokenizer

FOOD, TRAVEL = "i saw rice near soup .", "do you like trains and buses ?"


@pytest.fixture(scope="module")
def model(plato, tmp_path_factory):
    return load_model(shutil.copytree(plato.model, tmp_path_factory.mktemp("moved") / "model"))


def test_one_job_trains_every_stage_and_reports_its_metrics(plato):
    stages, metrics = plato.progress.stages, plato.saved.metrics
    assert list(stages) == [PAIRS, LATENTS, COHERENCE]
    assert all(stage.validation_losses[-1][1] < stage.losses[0][1] for stage in stages.values())
    assert list(stages[LATENTS].measures) == ["likelihood loss", "latents in use"]
    assert 1 < metrics["perplexity"] < 15
    assert 1 <= metrics["latents_used"] <= 6
    assert 0 <= metrics["recall_at_1"] <= 1


@pytest.mark.parametrize(("options", "call"), [({}, 7), ({"layout": "paper"}, 11), ({"ranker": "encoder"}, 11)])
def test_job_resumes_within_a_later_stage_to_the_same_weights(job, discriminator, interrupt, options, call):
    calm, stopped = (job("plato", steps=4, latents=2, builds_on=discriminator, **options) for _ in range(2))
    calm.finished()
    steps = interrupt(Loop, "take_step", call)
    assert stopped.run() == 130
    assert stopped.finished().has_weights_of(calm)
    assert len(steps) == 13
    assert load_model(stopped.model).reply([FOOD]).text


def test_missing_discriminator_is_trained_first_in_japanese_too(job):
    done = job("plato", make_corpus("ja"), steps=2).finished()
    assert next(iter(done.progress.stages)) == "discriminator"
    assert (
        load_model(done.model).reply(["寿司は好きですか？", "はい。", "電車です。"]).threshold
        == load_model(done.model / "topic").threshold
    )


def test_single_tree_gives_a_model_with_no_switch_and_says_so(job):
    done = job("plato", make_corpus(trees=1), steps=2).finished()
    assert "no topic switch" in done.saved.metrics["reason"]
    assert done.saved.metrics["perplexity"] is None
    assert load_model(done.model).reply([FOOD, FOOD, TRAVEL]).topic_score is None


def test_pretrained_backbone_is_fine_tuned_and_an_encoder_is_refused(job, discriminator, tmp_path):
    tokenizer = learn_tokenizer([FOOD, TRAVEL, "plums bread ferries bikes"] * 2, 400)
    sizes = {
        "vocab_size": tokenizer.get_vocab_size(),
        "hidden_size": 16,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
    }
    for name in ("llama", "bert"):
        config = transformers.AutoConfig.for_model(name, **sizes, intermediate_size=16, eos_token_id=3)
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / name)
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(tmp_path / name)
    options = {"steps": 2, "latents": 2, "builds_on": discriminator}
    assert load_model(job("plato", backbone=tmp_path / "llama", **options).finished().model).reply([FOOD]).text
    assert "is a bert model" in job("plato", backbone=tmp_path / "bert", **options).failure()


def test_model_of_the_wrong_recipe_cannot_be_built_on(job, classifier):
    assert "builds on a model of the recipe topic" in job("plato", builds_on=classifier).failure()


def test_reply_is_the_best_candidate_and_does_not_depend_on_its_batch(model):
    prompts = [Prompt([FOOD]), Prompt([TRAVEL, FOOD, TRAVEL], seed=4), Prompt([FOOD], max_tokens=2)]
    together = model.answer(prompts)
    assert [[each.text for each in reply.candidates] for reply in together] == [
        [each.text for each in model.answer([prompt])[0].candidates] for prompt in prompts
    ]
    assert [(len(reply.candidates), reply.candidates[0].text) for reply in together] == [(6, r.text) for r in together]
    assert together[2].reply_tokens <= 2


def test_switch_gives_the_generator_the_input_alone_and_lasts(model, monkeypatch):
    def scores(dialogues, rows):
        return np.array([0.0 if dialogues.texts[row] == TRAVEL else 1.0 for row in rows])

    monkeypatch.setattr(model.discriminators[0], "scores", scores)
    changed = Prompt([FOOD, FOOD, TRAVEL])
    later, unswitched = Prompt([*changed.turns, "a", "b"]), replace(changed, switch=False)
    assert model.switch_topics([changed, later, unswitched, Prompt([TRAVEL])]) == (
        [[TRAVEL], [TRAVEL, "a", "b"], changed.turns, [TRAVEL]],
        [0, 1, None, None],
    )
    assert [reply.switched for reply in model.answer([changed, later, unswitched])] == [True, False, False]


def test_conversation_of_twenty_turns_slides_its_window(model):
    turns = []
    for turn in range(10):
        turns.append("word " * 5000 if turn == 4 else FOOD)
        reply = model.reply(turns, switch=False)
        assert reply.text
        assert reply.prompt_tokens <= model.settings.context_tokens
        turns.append(reply.text)
    with pytest.raises(Refused, match="list of one utterance"):
        model.reply([])


def test_flaws_are_of_words_or_of_characters():
    candidates = ["we went home", "so we went there", "a b c a b c", "fine", ""]
    assert find_flaws("en", ["We went there."], candidates, [False, False, False, True, False]) == [
        "",
        "repeats the dialogue",
        "repeats itself",
        "hit the length limit",
        "is empty",
    ]
    assert find_flaws("ja", ["映画が好き"], ["映画を見た", "映画が一番"], [False] * 2) == ["", "repeats the dialogue"]


def test_sibling_is_never_borrowed_as_a_false_reply():
    (train,) = split_replies(make_corpus(trees=1, branching=4), TRAIN)
    rows = np.tile(train.rows, 20)
    borrowed, parents = borrow_replies(train, rows), train.dialogues.parents
    assert (borrowed >= 0).mean() > 0.99
    assert (parents[borrowed] != parents[rows])[borrowed >= 0].all()


def test_replies_that_could_be_recited_from_the_train_split_are_not_scored():
    corpus = make_corpus(trees=8, branching=1, depth=1)
    test = unseen_replies(with_column(corpus, "text", ["hi", "yes"] * 7 + ["hi", "no"]), 100)
    assert test.dialogues.texts_of(test.rows) == ["no"]


def test_trigram_yardstick_is_a_distribution():
    random = np.random.default_rng(0)
    trigram = Trigram([[0, *random.zipf(2, 6).clip(max=11).tolist()] for _ in range(200)], 13)
    for context in [(0, 0), (1, 1), (12, 1), (12, 12)]:
        assert math.fsum(trigram.probability((*context, token)) for token in range(13)) == pytest.approx(1)
