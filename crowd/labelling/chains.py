"""Cutting trees into chains, so that an utterance is judged once however many dialogues it is part of."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from crowd.work.models import MAX_CHAIN


@dataclass(slots=True)
class Chain:
    utterances: list[int] = field(default_factory=list)
    authors: set[int] = field(default_factory=set)


def cut_chains(rows: Iterable[tuple[int, int | None, int | None]]) -> list[Chain]:
    """Disjoint downward paths that cover the (id, parent, author) rows, which come parents first."""
    chains = []
    ending_at: dict[int | None, Chain] = {}
    for utterance, parent, author in rows:
        chain = ending_at.pop(parent, None)
        if chain is None:
            chains.append(chain := Chain())
        chain.utterances.append(utterance)
        if author is not None:
            chain.authors.add(author)
        if len(chain.utterances) < MAX_CHAIN:
            ending_at[utterance] = chain
    return chains
