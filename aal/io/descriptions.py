"""A file that says what each class means."""

from __future__ import annotations

import json
from pathlib import Path

import yaml

from aal.errors import AalError
from aal.io.content import Content
from aal.io.read import read_table
from aal.io.table import Hints, as_text, plain

MAPPINGS = (".json", ".yaml", ".yml")
LINES = (".txt", ".text", ".md", "")
HEADINGS = ("description", "descriptions", "definition", "meaning", "text")
SHAPES = "Give a line 'class: description' for each class, a JSON or YAML mapping, or a table with those two columns."


def read_descriptions(path: Path) -> dict[str, str]:
    if not path.is_file():
        raise AalError(f"There is no file {path}. {SHAPES}")
    suffix = path.suffix.lower()
    pairs = _lines(path) if suffix in LINES else _mapping(path) if suffix in MAPPINGS else _rows(path)
    names = [plain(name) for name, _ in pairs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise AalError(f"{path.name} describes {twice[0]!r} twice. Keep one.")
    if not pairs or not all(names):
        raise AalError(f"{path.name} does not name a class for each description. {SHAPES}")
    return {name.strip(): text.strip() for name, text in pairs}


def _lines(path: Path) -> list[tuple[str, str]]:
    pairs = []
    for number, line in enumerate(_text(path).splitlines(), start=1):
        name, mark, text = line.partition("\t" if "\t" in line.strip() else ":")
        if mark:
            pairs.append((name, text))
        elif line.strip():
            raise AalError(f"{path.name}, line {number}, has no colon. {SHAPES}")
    return pairs


def _mapping(path: Path) -> list[tuple[str, str]]:
    try:
        # BaseLoader makes every value a string, so that a class called "no" stays one.
        found = json.loads(_text(path)) if path.suffix.lower() == ".json" else yaml.load(_text(path), yaml.BaseLoader)
    except (ValueError, yaml.YAMLError) as error:
        raise AalError(f"Cannot read {path.name}: {' '.join(str(error).split())}. {SHAPES}") from error
    if not isinstance(found, dict) or not all(isinstance(text, str) for text in found.values()):
        raise AalError(f"{path.name} does not map classes to sentences. {SHAPES}")
    return list(found.items())


def _rows(path: Path) -> list[tuple[str, str]]:
    table = read_table(path, Hints(header=False))
    if len(table.columns) != 2:
        raise AalError(f"{path.name} has {len(table.columns)} columns. {SHAPES}")
    pairs = [(as_text(name), as_text(text)) for name, text in table.rows if plain(as_text(name) + as_text(text))]
    return pairs[1:] if pairs and plain(pairs[0][1]) in HEADINGS else pairs


def _text(path: Path) -> str:
    return Content(path).whole()
