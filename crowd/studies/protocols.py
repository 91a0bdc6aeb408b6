"""The ways in which models can be put before people."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

# Each question's name for raters, and what they are asked to look for.
QUESTIONS = {
    "quality": (_("Quality"), _("Would this be a good next line in the dialogue?")),
    "coherence": (_("Coherence"), _("Does the line keep to the topic and fit what was said before?")),
    "informativeness": (_("Informativeness"), _("Does the line add something, and suit the moment?")),
    "engagingness": (_("Engagingness"), _("Would you like a long talk with this speaker?")),
    "humanness": (_("Humanness"), _("Does the speaker sound like a person?")),
}
OF_EACH_LINE, OF_THE_WHOLE = ("coherence", "informativeness"), ("engagingness", "humanness")


@dataclass(frozen=True)
class Protocol:
    title: str
    summary: str
    # The defaults: how many contexts or openers, how often a model speaks, and how many people do each task.
    items: int
    turns: int
    raters: int
    of_each_line: tuple[str, ...] = ()
    of_the_whole: tuple[str, ...] = ()
    # A person writes every other line.
    live: bool = False
    # The models answer a test context, where the others start from an opener.
    single_reply: bool = False
    # It lasts until the person gives up or the model repeats itself.
    open_ended: bool = False

    @property
    def questions(self) -> tuple[str, ...]:
        return self.of_each_line + self.of_the_whole

    def by_model(self, turn: int) -> bool:
        """Whether the model speaks this turn. The first after the context is turn 1."""
        return not self.live or turn % 2 == 0


PROTOCOLS = {
    "replies": Protocol(
        "Replies to test contexts",
        "Each model answers the same test contexts, and raters give each reply 0, 1 or 2.",
        items=100,
        turns=1,
        raters=3,
        of_each_line=("quality",),
        single_reply=True,
    ),
    "self-chat": Protocol(
        "Bot-to-bot chats",
        "Each model talks to itself. Raters score each line's coherence and informativeness, and each dialogue's "
        "engagingness and humanness.",
        items=30,
        turns=8,
        raters=3,
        of_each_line=OF_EACH_LINE,
        of_the_whole=OF_THE_WHOLE,
    ),
    "human-chat": Protocol(
        "Human-to-bot chats",
        "A person chats with each model for a set number of turns. Raters then score the models' side as above.",
        items=30,
        turns=6,
        raters=3,
        of_each_line=OF_EACH_LINE,
        of_the_whole=OF_THE_WHOLE,
        live=True,
    ),
    "engagement": Protocol(
        "Engagement test",
        "A person chats with each model until they give up or it repeats itself. The result is the chats' length.",
        items=30,
        turns=20,
        raters=1,
        live=True,
        open_ended=True,
    ),
}
