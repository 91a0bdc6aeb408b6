"""Keeps the translations in crowd/locale in step with the source. Babel does the work, so nobody needs GNU gettext."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation import templatize, to_locale

PACKAGE = Path(__file__).resolve().parent.parent
KEYWORDS = DEFAULT_KEYWORDS | {"gettext_lazy": None, "gettext_noop": None, "ngettext_lazy": (1, 2)}


def catalogue_paths() -> list[Path]:
    translated = [to_locale(code) for code, _ in settings.LANGUAGES if code != settings.LANGUAGE_CODE]
    return [PACKAGE / "locale" / locale / "LC_MESSAGES" / "django.po" for locale in translated]


def sources() -> Iterator[str]:
    for path in sorted(PACKAGE.rglob("*.py")):
        yield path.read_text("utf-8")
    for path in sorted((PACKAGE.parent / "templates").rglob("*.html")):
        # Django turns a template into gettext calls amid filler, whose indentation is not valid Python.
        yield "\n".join(line.strip() for line in templatize(path.read_text("utf-8")).splitlines())


def extract_messages() -> Catalog:
    """Every text that the source marks for translation."""
    messages = Catalog()
    for source in sources():
        if "gettext" in source:
            for _, text, _, context in extract("python", BytesIO(source.encode()), KEYWORDS):
                messages.add(text, context=context)
    return messages


def read_catalogue(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def compile_catalogue(catalogue: Catalog) -> bytes:
    compiled = BytesIO()
    write_mo(compiled, catalogue)
    return compiled.getvalue()


def update_catalogue(path: Path, messages: Catalog) -> list[str]:
    """Add new texts to a catalogue, drop those no longer used and compile it. Return what is left to translate."""
    catalogue = read_catalogue(path)
    catalogue.update(messages, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True)
    path.with_suffix(".mo").write_bytes(compile_catalogue(read_catalogue(path)))
    return untranslated(catalogue)


def untranslated(catalogue: Catalog) -> list[str]:
    missing = []
    for message in catalogue:
        forms = message.string if isinstance(message.string, tuple | list) else [message.string]
        if message.id and (message.fuzzy or not all(forms)):
            missing.append(str(message.id))
    return missing
