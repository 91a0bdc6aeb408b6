"""How a check says what it found. The first thing that does not hold ends it with exit status 1."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def confirm(claim: str, holds: object, evidence: object = "") -> None:
    if not holds:
        raise SystemExit(f"FAILED  {claim}\n{evidence}")
    print(f"ok      {claim}", flush=True)


def wait_until(claim: str, condition: Callable[[], T], seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise SystemExit(f"FAILED  {claim}, within {seconds:.0f} s")
        time.sleep(0.2)
    return result
