"""What an import found in a file, and what it did or would do with it."""

from dataclasses import dataclass, field

from crowd.graph.text import count_of

SAMPLE_ROWS = 8
SAMPLE_CHARACTERS = 300


@dataclass
class Report:
    # "topics", "dialogues" or "labels".
    kind: str
    read_as: str
    # False for a preview.
    stored: bool
    # What the file's rows are: openers, utterances or labels. `known` ones were in the project already.
    added: int
    known: int
    replaced: int = 0
    # Labels that came from the `act` column of dialogues.
    labels: int = 0
    # Of what is new: {"Splits": {"train": 90, …}, …}.
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    sample: list[dict[str, str | None]] = field(default_factory=list)

    @property
    def changes(self) -> int:
        return self.added + self.replaced + self.labels

    @property
    def count_lists(self) -> list[tuple[str, list[tuple[str, int]]]]:
        """`counts` for a template, which would take an act named "items" for the dictionary's method."""
        return [(heading, list(counts.items())) for heading, counts in self.counts.items()]

    @property
    def summary(self) -> str:
        noun = {"topics": "opener", "dialogues": "utterance", "labels": "label"}[self.kind]
        already = f"The project already has {count_of(self.known, noun)} from this file." if self.known else ""
        if not self.changes:
            return f"Nothing {'was added' if self.stored else 'to add'}. {already or f'The file holds no {noun}s.'}"
        added = [count_of(count, name) for count, name in [(self.added, noun), (self.labels, "label")] if count]
        sentences = [
            f"{'Added' if self.stored else 'Ready to add'} {' and '.join(added)}." if added else "",
            f"{'Replaced' if self.stored else 'Will replace'} {count_of(self.replaced, 'label')}."
            if self.replaced
            else "",
            already,
        ]
        return " ".join(filter(None, sentences))

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.notes])


def shortened(rows: list[dict[str, str | None]]) -> list[dict[str, str | None]]:
    return [
        {
            name: f"{cell[:SAMPLE_CHARACTERS]}…" if cell and len(cell) > SAMPLE_CHARACTERS else cell
            for name, cell in row.items()
        }
        for row in rows
    ]
