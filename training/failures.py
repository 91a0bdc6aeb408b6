"""From an exception to a message that says what to change."""

import errno

from dialoguegraph.errors import Refused

OUT_OF_MEMORY = (
    "The device ran out of memory. Halve batch_tokens and double accumulation, which trains the same model "
    "in less memory, or choose a smaller backbone."
)
# torch and safetensors raise general exception types, so only their words tell the cause.
MEMORY_WORDS = ("out of memory", "can't allocate memory", "cannot allocate memory")
DISK_WORDS = ("no space left", "quota exceeded")


class FolderTaken(Refused):
    """The folder belongs to another run, whose events must not be spoilt by this refusal."""


class TooLittleData(Refused):
    """A recipe that can do without the model in question goes on."""


def explain_failure(error: Exception) -> str | None:
    """None means that nothing the user can change is known to cause this error."""
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, ModuleNotFoundError):
        return f"Models need the library {error.name}, which is not installed. Install the package's extra 'train'."
    words = str(error).lower()
    if isinstance(error, MemoryError) or any(phrase in words for phrase in MEMORY_WORDS):
        return OUT_OF_MEMORY
    if getattr(error, "errno", None) == errno.ENOSPC or any(phrase in words for phrase in DISK_WORDS):
        return "The disk is full. Free some space and resume: the last checkpoint is kept."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename} cannot be used: {error.strerror}."
    return None
