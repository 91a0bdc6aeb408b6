"""Settings that name a file or folder on the machine that trains."""

import os
import re
from collections.abc import Mapping
from typing import Any

from crowd.accounts.models import Admin
from crowd.jobs.process import PACKAGES
from dialoguegraph.errors import Refused
from dialoguegraph.recipes.settings import SCRATCH

BACKBONES = ("backbone", "encoder")
HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def anchor_paths(overrides: Mapping[str, str]) -> dict[str, str]:
    """Make the paths that a user typed absolute, since the job runs in another directory."""
    typed = {name: overrides.get(name, "") for name in (*BACKBONES, "vectors")}
    found = {name: os.path.abspath(text) for name, text in typed.items() if text != SCRATCH and os.path.exists(text)}
    return {**overrides, **found}


def refuse_paths(admin: Admin, overrides: Mapping[str, Any]) -> None:
    """Only the owner may have a job read the server's files, among which are other projects' models."""
    backbones = [str(overrides.get(name, "")).strip() or SCRATCH for name in BACKBONES]
    is_folder = any(not HUB_NAME.fullmatch(name) or os.path.exists(PACKAGES / name) for name in backbones)
    if not admin.is_owner and (is_folder or str(overrides.get("vectors", "")).strip()):
        raise Refused("Only the installation's owner may name a file or folder on the server.", field="settings")
