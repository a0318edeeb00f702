import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


def by_name(lines):
    return {canonicalize_name(it.name): it.specifier for it in map(Requirement, lines)}


def users_requirements():
    extras = [line for name, lines in EXTRAS.items() if name not in ("dev", "benchmark") for line in lines]
    return by_name([*PROJECT["dependencies"], *extras])


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    declared, providers = users_requirements(), packages_distributions()
    importers = {module: path for path in (ROOT / "aal").rglob("*.py") for module in imported_by(path)}
    undeclared = {
        module: str(importers[module].relative_to(ROOT))
        for module in importers.keys() - sys.stdlib_module_names - {"aal"}
        if not any(canonicalize_name(name) in declared for name in providers.get(module, [module]))
    }
    assert "torch" in importers
    assert undeclared == {}


def test_every_declared_package_is_pinned_within_its_range():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = {name: pin.version for name, (pin,) in by_name(it for it in lines if not it.startswith("#")).items()}
    ranges = by_name(it for it in EXTRAS["dev"] if not it.startswith("aal[")) | users_requirements()
    assert [name for name, allowed in ranges.items() if name not in pins or pins[name] not in allowed] == []
