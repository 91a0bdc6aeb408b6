"""The demo's model-written trees, read from an indented outline."""

from dataclasses import dataclass, field
from pathlib import Path

INDENT = 2


@dataclass
class Line:
    topic: str
    act: str
    text: str
    # The replies that nobody has written yet.
    replies: list["Line"] = field(default_factory=list)


def read_script() -> tuple[list[Line], dict[str, Line]]:
    """The openers, and every line by its text."""
    top = Line("", "", "")
    path, lines, topic = [top], {}, ""
    for row in Path(__file__).with_name("trees.txt").read_text(encoding="utf-8").splitlines():
        if row.startswith("= "):
            topic = row.removeprefix("= ")
        elif row and not row.startswith("#"):
            act, text = row.split(maxsplit=1)
            turn = row.index(act) // INDENT
            line = lines[text] = Line(topic, act, text)
            path[turn].replies.append(line)
            path[turn + 1 :] = [line]
    return top.replies, lines
