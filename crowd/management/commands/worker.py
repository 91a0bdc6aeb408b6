import logging
from typing import Any

from django.core.management.base import CommandParser

from crowd.jobs.devices import local_devices
from crowd.jobs.models import Queue
from crowd.jobs.process import require_training_libraries
from crowd.management import base
from crowd.storage.files import bucket, is_shared
from crowd.storage.secret import KEY_FILE
from dialoguegraph.errors import Refused

logger = logging.getLogger(__name__)


class Command(base.Command):
    help = "Run a worker alone, as on a GPU host. It takes one job at a time for each device."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=Queue.values, help="the default is gpu where there is one, else cpu")

    def run(self, queue: str | None, **options: Any) -> None:
        from crowd.jobs.worker import run_worker

        # A wrong STORAGE_URL shows now, and not in the first job.
        if is_shared():
            bucket().list_files(KEY_FILE)
        try:
            require_training_libraries()
        except Refused as refusal:
            # It stays up with nothing to offer: all else that `serve` runs works without these libraries.
            logger.warning("This worker takes no jobs. %s", refusal)
            run_worker([], Queue.CPU)
            return
        devices = local_devices(cards=queue != Queue.CPU)
        found = Queue.GPU if devices[0].card else Queue.CPU
        if queue == Queue.GPU and found == Queue.CPU:
            logger.warning("Torch finds no GPU here, so the jobs of the gpu queue will run on the CPU.")
        self.stdout.write(f"Taking jobs on {', '.join(device.name for device in devices)}.")
        self.stdout.flush()
        run_worker(devices, Queue(queue or found))
