from typing import Any

from django.core.management.base import CommandParser

from crowd.jobs.catalogue import find_model
from crowd.jobs.queueing import queue_tagging
from crowd.jobs.summaries import JobSerializer
from crowd.jobs.waiting import wait_for_job
from crowd.management.base import ProjectCommand, Result
from crowd.projects.models import Project


class Command(ProjectCommand):
    help = "Label every utterance with an act classifier. If it is interrupted, the same command goes on from there."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--model", required=True, metavar="NAME", help="as `train` printed it")

    def run(self, project: Project, model: str, **options: Any) -> Result:
        tagger = find_model(model)
        job = wait_for_job(queue_tagging(project, tagger))
        tagged = tagger.predictions.filter(utterance__project=project, utterance__hidden=False).count()
        text = f"{model} tagged {tagged:,} utterances. Exports give its tags in the column predicted_act."
        return Result({**JobSerializer(job).data, "tagged": tagged}, text)
