"""Tokenizers: a backbone's own, or SentencePiece-style BPE learnt from the corpus. Both are one tokenizer.json."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import orjson
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from dialoguegraph.errors import Refused
from dialoguegraph.recipes import SCRATCH
from training.engine.run import Run
from training.failures import explain_failure

TOKENIZER_FILE = "tokenizer.json"
PAD, UNKNOWN, START, END = "<pad>", "<unk>", "<s>", "</s>"
MOST_TEXTS = 200_000
MOST_UNKNOWN = 0.1
# No piece is longer than this, so the rest of a very long text need not be tokenized.
PIECE_CHARACTERS = 16


def prepare_tokenizer(run: Run, texts: Sequence[str]) -> Tokenizer:
    """The tokenizer for these training texts. It is made once, so that every process and attempt has the same."""
    path, settings = run.checkpoints / TOKENIZER_FILE, run.settings
    if run.leads and not path.exists():
        sample = texts[:: len(texts) // MOST_TEXTS + 1]
        if settings.backbone == SCRATCH:
            run.announce("Learning a vocabulary")
            tokenizer = learn_tokenizer(sample, settings.vocabulary)
        else:
            run.announce(f"Fetching {settings.backbone}")
            tokenizer = fetch_tokenizer(settings.backbone)
            require_readable(tokenizer, sample[:: len(sample) // 1000 + 1], settings.backbone)
        tokenizer.save(str(path.with_suffix(".draft")))
        path.with_suffix(".draft").replace(path)
    run.processes.wait_for_everyone()
    return read_tokenizer(path)


def learn_tokenizer(texts: Sequence[str], size: int) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE(unk_token=UNKNOWN))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()])
    tokenizer.decoder = decoders.Metaspace()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=2,
        max_token_length=PIECE_CHARACTERS,
        special_tokens=[PAD, UNKNOWN, START, END],
        show_progress=False,
    )
    tokenizer.train_from_iterator((text[:1000] for text in texts), trainer)
    marks = [(mark, tokenizer.token_to_id(mark)) for mark in (START, END)]
    tokenizer.post_processor = processors.TemplateProcessing(single=f"{START} $A {END}", special_tokens=marks)
    return tokenizer


@contextmanager
def fetching(backbone: str) -> Iterator[None]:
    """Turn the many ways in which a name can fail to be a usable backbone into one refusal."""
    try:
        yield
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise Refused(
            explain_failure(error)
            or f"The backbone '{backbone}' cannot be loaded. Give the Hugging Face name or the folder of a text model "
            f"with safetensors weights, or '{SCRATCH}', which needs no download. The cause: {cause}",
            field="settings",
        ) from error


def fetch_tokenizer(backbone: str) -> Tokenizer:
    from transformers import AutoTokenizer

    with fetching(backbone):
        tokenizer = AutoTokenizer.from_pretrained(backbone, trust_remote_code=False).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def require_readable(tokenizer: Tokenizer, texts: Sequence[str], backbone: str) -> None:
    model = orjson.loads(tokenizer.to_str())["model"]
    unknown = model.get("unk_id", tokenizer.token_to_id(model.get("unk_token") or UNKNOWN))
    tokens = [token for text in tokenize(tokenizer, texts, 64) for token in text]
    if (share := tokens.count(unknown) / len(tokens)) > MOST_UNKNOWN:
        raise Refused(
            f"{backbone} does not know {share:.0%} of this text's tokens. "
            "Correct the project's language, or set a multilingual backbone.",
            field="settings",
        )


def read_tokenizer(path: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.encode_special_tokens = True  # A writer's "[SEP]" is text.
    return tokenizer


def opening_pieces(tokenizer: Tokenizer, texts: Sequence[str], most: int) -> list[list[int]]:
    """Token ids for a generator: no marks are added, and a long text loses its end, so that what is left reads on."""
    short = [text[: most * PIECE_CHARACTERS] for text in texts]
    return [encoding.ids[:most] for encoding in tokenizer.encode_batch_fast(short, add_special_tokens=False)]


def closing_texts(tokenizer: Tokenizer, texts: Sequence[str], most: int) -> list[str]:
    """Each text, or if it has more than `most` tokens, its end."""
    tails = [text[-most * PIECE_CHARACTERS :] for text in texts]
    spans = (encoding.offsets for encoding in tokenizer.encode_batch(tails, add_special_tokens=False))
    # Two tokens are left spare, as a word that is cut falls into more pieces.
    return [tail[own[2 - most][0] :] if len(own) > most else tail for tail, own in zip(tails, spans, strict=True)]


def tokenize(tokenizer: Tokenizer, texts: Sequence[str], most: int) -> list[list[int]]:
    """Token ids, never none. A long text loses its middle: its end often says what it is for."""
    head, tail, reach = most // 2, most - most // 2, most * PIECE_CHARACTERS
    short = [text if len(text) <= 2 * reach else f"{text[:reach]} {text[-reach:]}" for text in texts]
    encoded = (encoding.ids or [0] for encoding in tokenizer.encode_batch_fast(short))
    return [ids if len(ids) <= most else ids[:head] + ids[-tail:] for ids in encoded]
