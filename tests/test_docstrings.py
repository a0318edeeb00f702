"""Whatever is public says what each of its arguments is."""

import inspect
import re
from dataclasses import dataclass
from pkgutil import resolve_name

import pytest

import aal
import aal.models
from tests.helpers import ROOT


def public_names():
    """Return what the two packages export, what the docs name, and what conf/ instantiates."""
    names = {f"{package.__name__}.{name}" for package in (aal, aal.models) for name in package.__all__}
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        names.update(re.findall(r"\baal(?:\.[a-z_]+)+\.[A-Z]\w+", page.read_text(encoding="utf-8")))
    for option in ROOT.glob("conf/**/*.yaml"):
        names.update(re.findall(r"_target_: (aal\.[\w.]+)", option.read_text(encoding="utf-8")))
    return sorted({*names, "aal.conformance.check"})


def constructor_owner(public):
    return next(base for base in public.__mro__ if "__init__" in vars(base)) if inspect.isclass(public) else public


def arguments(public):
    if not constructor_owner(public).__module__.startswith(("aal.", __name__)):
        return []
    parameters = inspect.signature(public).parameters.values()
    return sorted(it.name for it in parameters if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD))


def documented(public):
    """An inherited constructor is documented where it is defined."""
    section = re.search(r"^Args:\n((?: {4}.*\n?)+)", inspect.getdoc(constructor_owner(public)) or "", re.MULTILINE)
    return sorted(re.findall(r"^ {4}(\w+): \S", section[1], re.MULTILINE)) if section else []


@pytest.mark.parametrize("name", public_names())
def test_every_argument_is_documented_and_nothing_else(name):
    public = resolve_name(name)
    assert documented(public) == arguments(public)


def test_a_gap_is_noticed():
    @dataclass
    class Example:
        """Mentions `size`, which is not enough.

        Args:
            name: Explained, with a second line that looks like an entry.
                size: no.
            blank:
        """

        name: str
        size: int
        blank: int

    assert (documented(Example), arguments(Example)) == (["name"], ["blank", "name", "size"])
    assert {"aal.Query", "aal.records.Dataset", "aal.features.tfidf.Lsa"} <= set(public_names())
