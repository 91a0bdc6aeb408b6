import re
import shutil

import pytest
from babel.messages import Catalog

from crowd.desk.catalogues import (
    catalogue_paths,
    compile_catalogue,
    extract_messages,
    read_catalogue,
    untranslated,
    update_catalogue,
)

every_catalogue = pytest.mark.parametrize("path", catalogue_paths(), ids=lambda path: path.parts[-3])
ADVICE = "Run ./run update_translations, and translate what it lists."


@pytest.fixture(scope="module")
def messages():
    return extract_messages()


def keys(catalogue):
    return {(message.context, message.id) for message in catalogue if message.id}


def test_texts_are_found_in_templates_and_in_python(messages):
    assert "Skip" in messages
    assert "%(amount)s per reply" in messages
    assert "Write a reply first." in messages


@every_catalogue
def test_catalogue_translates_exactly_the_texts_in_use(path, messages):
    catalogue = read_catalogue(path)
    assert keys(catalogue) == keys(messages), ADVICE
    assert untranslated(catalogue) == [], ADVICE


@every_catalogue
def test_compiled_catalogue_is_current(path):
    assert path.with_suffix(".mo").read_bytes() == compile_catalogue(read_catalogue(path)), ADVICE


@every_catalogue
def test_translations_keep_their_placeholders_and_markup(path):
    def slots(text):
        return sorted(re.findall(r"%\(\w+\)\w|\{\w*\}|<[^>]+>", text))

    for message in read_catalogue(path):
        if message.pluralizable:
            assert slots(message.string[0]) == slots(message.id[1])
        elif message.id:
            assert slots(message.string) == slots(message.id)


def test_update_keeps_translations_drops_unused_texts_and_lists_new_ones(tmp_path):
    path = shutil.copy(catalogue_paths()[0], tmp_path / "django.po")
    messages = Catalog()
    messages.add("Skip")
    messages.add("Skip it")

    assert update_catalogue(path, messages) == ["Skip it"]
    assert {each.id: each.string for each in read_catalogue(path) if each.id} == {"Skip": "スキップ", "Skip it": ""}
