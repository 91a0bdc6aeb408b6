"""What can be trained, and the files through which a training run reports. Nothing here needs torch."""

from dialoguegraph.recipes.catalogue import (
    PRESETS,
    RECIPES,
    Recipe,
    find_recipe,
    need_of,
    require_fit,
    resolve_settings,
)
from dialoguegraph.recipes.events import EVENTS_FILE, Event, Progress, Stage, append_event, read_progress
from dialoguegraph.recipes.generators import DagmSettings, GeneratorSettings, PlatoSettings
from dialoguegraph.recipes.saved import (
    CARD_FILE,
    MODEL_FILE,
    MODEL_FOLDER,
    TAGS_FILE,
    WEIGHTS_FILE,
    SavedModel,
    read_model,
    write_model,
)
from dialoguegraph.recipes.settings import (
    SCRATCH,
    ActSettings,
    Settings,
    TopicSettings,
    explain_settings,
    parse_overrides,
)

__all__ = [
    "CARD_FILE",
    "EVENTS_FILE",
    "MODEL_FILE",
    "MODEL_FOLDER",
    "PRESETS",
    "RECIPES",
    "SCRATCH",
    "TAGS_FILE",
    "WEIGHTS_FILE",
    "ActSettings",
    "DagmSettings",
    "Event",
    "GeneratorSettings",
    "PlatoSettings",
    "Progress",
    "Recipe",
    "SavedModel",
    "Settings",
    "Stage",
    "TopicSettings",
    "append_event",
    "explain_settings",
    "find_recipe",
    "need_of",
    "parse_overrides",
    "read_model",
    "read_progress",
    "require_fit",
    "resolve_settings",
    "write_model",
]
