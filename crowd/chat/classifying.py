"""What the two classifiers make of a typed dialogue."""

from dataclasses import dataclass, field

from crowd.chat import client
from crowd.jobs.models import TrainedModel


@dataclass
class Reading:
    text: str
    # Likeliest first.
    acts: list[tuple[str, float]] = field(default_factory=list)
    topic_score: float | None = None
    threshold: float = 0

    @property
    def switches(self) -> bool:
        return self.topic_score is not None and self.topic_score < self.threshold


def classify(turns: list[str], classifier: TrainedModel | None, discriminator: TrainedModel | None) -> list[Reading]:
    readings = [Reading(turn) for turn in turns]
    if classifier:
        (table,) = client.call(classifier.folder, "acts", [turns])
        for reading, probabilities in zip(readings, table, strict=True):
            reading.acts = sorted(probabilities.items(), key=lambda act: -act[1])
    if discriminator:
        (result,) = client.call(discriminator.folder, "topic", [turns])
        threshold = result["threshold"] if discriminator.threshold is None else discriminator.threshold
        for reading, score in zip(readings[1:], result["scores"], strict=True):
            reading.topic_score, reading.threshold = score, threshold
    return readings
