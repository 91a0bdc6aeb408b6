"""A model's folder as a ZIP file, going out and coming in. Nothing that could run code is let in."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import IO

import orjson

from crowd.actions.log import Subject, record
from crowd.jobs.catalogue import describe_model, free_name
from crowd.jobs.descriptions import check_description
from crowd.jobs.models import TrainedModel
from crowd.projects.models import Project
from crowd.storage.copies import size_of
from crowd.storage.files import fetch_files, publish, removed_on_failure
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import CARD_FILE, MODEL_FILE, read_model
from dialoguegraph.writing.sink import chunks_of

ALLOWED_SUFFIXES = (".safetensors", ".json", ".md", ".txt", ".model")
# The keys by which transformers is told to fetch and run code.
CODE_KEYS = ("auto_map", "custom_pipelines")
MAX_FILES = 100
MAX_WEIGHT_BYTES = 8 * 2**30
MAX_OTHER_BYTES = 64 * 2**20


def pack_model(model: TrainedModel) -> Iterator[bytes]:
    """The model's folder as a ZIP, in pieces, with the threshold that is in force."""
    fetch_files(model)
    rewritten = {MODEL_FILE: orjson.dumps(describe_model(model), option=orjson.OPT_INDENT_2)}
    if model.threshold is not None and (card := model.folder / CARD_FILE).exists():
        note = f"\nAfter training, the threshold was moved to {model.threshold}. {MODEL_FILE} has the figures there.\n"
        rewritten[CARD_FILE] = card.read_bytes() + note.encode()
    with tempfile.TemporaryFile() as file:
        write_archive(file, model, rewritten)
        file.seek(0)
        yield from chunks_of(file)


def write_archive(file: IO[bytes], model: TrainedModel, rewritten: dict[str, bytes]) -> None:
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        for path in sorted(path for path in model.folder.rglob("*") if path.is_file()):
            name = path.relative_to(model.folder).as_posix()
            if name in rewritten:
                archive.writestr(zipfile.ZipInfo.from_file(path, f"{model.name}/{name}"), rewritten[name])
            else:
                archive.write(path, f"{model.name}/{name}")


def upload_model(project: Project, file: IO[bytes], name: str = "") -> TrainedModel:
    """Check a zipped model that was trained elsewhere, and add it to the project."""
    if TrainedModel.objects.filter(name=name).exists():
        raise Refused(f"There is already a model called '{name}'. Choose another name.", field="name")
    model = TrainedModel(project=project)
    with removed_on_failure(model.folder):
        unpack(file, model.folder)
        check_files(model.folder)
        saved = read_model(model.folder)
        check_description(saved)
        model.recipe, model.info, model.size = saved.recipe, asdict(saved), size_of(model.folder)
        model.name = name or free_name(f"{project.slug}-{saved.recipe}-uploaded")
        publish(model.folder)
        model.save()
    record(project, Subject.MODELS, f"Uploaded the model {model.name}.")
    return model


def unpack(file: IO[bytes], folder: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            members = model_members(archive)
            check_members(members)
            for name, member in members.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, (folder / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
    # zipfile raises RuntimeError for an encrypted member or an unknown compression.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise Refused(f"The file could not be unpacked as a ZIP: {error}.", field="file") from None


def model_members(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    """The files in and below the folder that holds model.json, wherever in the archive that is."""
    files = {PurePosixPath(member.filename): member for member in archive.infolist() if not member.is_dir()}
    # This leaves out what file managers add, such as .DS_Store, and every path that climbs by "..".
    files = {path: member for path, member in files.items() if not any(part.startswith(".") for part in path.parts)}
    roots = [path.parent for path in files if path.name == MODEL_FILE and not path.is_absolute()]
    tops = [root for root in roots if not any(other in root.parents for other in roots[:MAX_FILES])]
    if len(tops) != 1:
        raise Refused(f"The ZIP must hold one model's folder, with its {MODEL_FILE}; it has {len(tops)}.", field="file")
    return {path.relative_to(tops[0]): member for path, member in files.items() if tops[0] in path.parents}


def check_members(members: dict[PurePosixPath, zipfile.ZipInfo]) -> None:
    for name in members:
        if name.is_absolute() or name.suffix not in ALLOWED_SUFFIXES:
            raise Refused(
                f"A model may hold only {', '.join(ALLOWED_SUFFIXES)} files, as pickles and code can run commands. "
                f"Remove {name}.",
                field="file",
            )
    weights = sum(member.file_size for name, member in members.items() if name.suffix == ".safetensors")
    others = sum(member.file_size for member in members.values()) - weights
    if len(members) > MAX_FILES or weights > MAX_WEIGHT_BYTES or others > MAX_OTHER_BYTES:
        raise Refused(
            f"A model may have {MAX_FILES} files, with {MAX_WEIGHT_BYTES >> 30} GB of weights and "
            f"{MAX_OTHER_BYTES >> 20} MB of anything else. This one is larger.",
            field="file",
        )


def check_files(folder: Path) -> None:
    from safetensors import SafetensorError, safe_open

    for path in folder.rglob("*.safetensors"):
        try:
            safe_open(path, framework="numpy")
        except (SafetensorError, OSError) as error:
            raise Refused(f"{path.name} is not a safetensors file: {error}.", field="file") from None
    for path in folder.rglob("*config.json"):
        try:
            config = orjson.loads(path.read_bytes())
        except (orjson.JSONDecodeError, OSError) as error:
            raise Refused(f"{path.name} is not valid JSON: {error}.", field="file") from None
        if not isinstance(config, dict) or any(key in config for key in CODE_KEYS):
            raise Refused(f"{path.name} must be plain settings that ask for no remote code.", field="file")
