"""The columns of everything that is exported. They are declared, so that no reader has to guess a type."""

import pyarrow as pa

TEXT = pa.string()
TEXTS = pa.list_(TEXT)


def _texts(*names: str) -> list[pa.Field]:
    return [pa.field(name, TEXT) for name in names]


UTTERANCES = pa.schema(
    [
        *_texts("id", "parent_id", "text", "topic", "speaker", "split", "act"),
        ("depth", pa.int32()),
        *_texts("author", "predicted_act"),
    ]
)
# `can_end` is false where a collected dialogue is still waiting for its next turn.
STORED_UTTERANCES = UTTERANCES.append(pa.field("can_end", pa.bool_()))
LABELS = pa.schema(_texts("task", "worker", "label"))
PAIRS = pa.schema(_texts("topic", "context_id", "response_id", "context", "response", "split"))
PATHS = pa.schema([("topic", TEXT), ("ids", TEXTS), ("utterances", TEXTS), ("acts", TEXTS), ("split", TEXT)])
TOPIC_PAIRS = pa.schema([*_texts("first_id", "second_id", "first", "second"), ("label", pa.int8()), ("split", TEXT)])
