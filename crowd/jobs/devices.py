"""The devices of this machine, and those that running workers offer."""

import os
import shutil
import socket
import subprocess
import sys
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from django.db.models import QuerySet
from django.db.models.functions import Now

from crowd.jobs.models import Device, Queue

# A worker or job that has been silent for this long is taken for dead.
SILENCE = timedelta(seconds=20)
# Torch is asked, and not the driver, because a card is of no use to a torch that was built without CUDA.
LIST_CARDS = """
import torch
for number in range(torch.cuda.device_count()):
    print(torch.cuda.get_device_name(number))
"""


@dataclass(frozen=True)
class LocalDevice:
    name: str
    # The value of CUDA_VISIBLE_DEVICES that shows a subprocess this device alone. Empty for the CPU.
    card: str = ""


@cache
def local_devices(*, cards: bool = True) -> list[LocalDevice]:
    """This machine's graphics cards, or its CPU when it has none or they are not wanted."""
    host = socket.gethostname()
    return (local_cards(host) if cards else []) or [LocalDevice(f"CPU of {host}")]


def local_cards(host: str) -> list[LocalDevice]:
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run([sys.executable, "-c", LIST_CARDS], stdout=subprocess.PIPE, text=True)
    models = listing.stdout.splitlines()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    cards = visible.split(",") if visible else [str(number) for number in range(len(models))]
    return [LocalDevice(f"GPU {card} of {host} ({model})", card) for card, model in zip(cards, models, strict=False)]


def offer_devices(devices: list[LocalDevice], queue: Queue) -> None:
    for device in devices:
        Device.objects.update_or_create(name=device.name, queue=queue, defaults={"seen_at": Now()})


def withdraw_devices(devices: list[LocalDevice], queue: Queue) -> None:
    Device.objects.filter(name__in=[device.name for device in devices], queue=queue).delete()


def offered_devices() -> QuerySet[Device]:
    return Device.objects.filter(seen_at__gt=Now() - SILENCE).order_by("name")
