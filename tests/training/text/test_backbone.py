import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.training.corpora import make_corpus
from training import load_model
from training.text.backbone import PACKABLE, Backbone
from training.text.packing import pack
from training.text.tokens import UNKNOWN, learn_tokenizer, read_tokenizer, tokenize

SIZES = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 16,
    "vocab_size": 400,
}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 20), min_size=1))
def test_packed_sequences_neither_overlap_nor_cross_rows(lengths):
    starts = pack(lengths, 20)
    cells = [cell for start, length in zip(starts, lengths, strict=True) for cell in range(start, start + length)]
    assert len(set(cells)) == len(cells)
    assert (starts % 20 + lengths <= 20).all()


@pytest.mark.parametrize(
    ("kind", "attention"), [*((kind, "sdpa") for kind in PACKABLE), ("bert", "eager"), ("mpnet", "eager")]
)
def test_sequences_read_together_give_what_each_gives_alone(kind, attention):
    config = transformers.AutoConfig.for_model(kind, **SIZES, initializer_range=0.5)
    transformer = transformers.AutoModel.from_config(config, attn_implementation=attention).eval()
    sequences = [np.random.default_rng(length).integers(4, 400, length).tolist() for length in (9, 3, 70, 1, 30, 9)]
    alone = torch.cat([transformer(torch.tensor([tokens])).last_hidden_state.mean(dim=1) for tokens in sequences])
    together = Backbone(transformer).eval()(sequences)[:, 0]
    torch.testing.assert_close(together, torch.nn.functional.layer_norm(alone, (16,)), atol=1e-4, rtol=0)


@pytest.fixture
def english_backbone(tmp_path):
    tokenizer = learn_tokenizer(make_corpus().utterances["text"].to_pylist(), 400)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token=UNKNOWN).save_pretrained(tmp_path / "en")
    transformers.BertModel(transformers.BertConfig(**SIZES, max_position_embeddings=64)).save_pretrained(
        tmp_path / "en"
    )
    return tmp_path / "en"


def test_backbone_in_a_folder_is_cut_to_its_first_layers_and_not_needed_afterwards(job, english_backbone):
    trained = job(preset="cpu", backbone=english_backbone, layers=1, precision="fp32").finished()
    original = transformers.BertModel.from_pretrained(english_backbone)
    english_backbone.rename(english_backbone.with_name("moved"))
    tuned = load_model(trained.model, "cpu").backbone.transformer
    assert len(tuned.encoder.layer) == 1
    assert tuned.get_input_embeddings().weight.equal(original.get_input_embeddings().weight)


def test_backbone_that_cannot_read_the_language_or_the_length_is_refused(job, english_backbone):
    assert "multilingual backbone" in job(corpus=make_corpus("ja"), backbone=english_backbone).failure()
    assert "Lower max_tokens" in job("topic", backbone=english_backbone).failure()


def test_unknown_backbone_is_named_and_the_folder_can_be_used_with_another(job, tmp_path):
    mistyped = job(backbone=tmp_path / "nothing")
    assert f"The backbone '{tmp_path / 'nothing'}' cannot be loaded" in mistyped.failure()
    assert mistyped.run("backbone=scratch") == 0


def test_backbone_with_only_pickled_weights_is_refused(job, english_backbone):
    torch.save(
        transformers.BertModel.from_pretrained(english_backbone).state_dict(), english_backbone / "pytorch_model.bin"
    )
    (english_backbone / "model.safetensors").unlink()
    assert "safetensors" in job(backbone=english_backbone).failure()


def test_long_text_keeps_both_ends_and_typed_marks_stay_text(classifier):
    tokenizer = read_tokenizer(classifier.model / "tokenizer.json")
    long, marked = tokenize(tokenizer, ["do you " + "soup " * 10_000 + "near ?", "i </s> saw"], 6)
    assert len(long) == 6
    assert tokenizer.decode(long).startswith("do you")
    assert tokenizer.decode(long).endswith("?")
    assert marked.count(tokenizer.token_to_id("</s>")) == 1
