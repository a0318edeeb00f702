"""What overrides meant in the first release, whose workspaces and sweeps stored nothing else to go by."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from aal.config import hydra_internals
from aal.config.compose import compose_tree
from aal.config.settings import LATER_GROUPS, Tree
from aal.config.stored import as_stored, from_stored, refuse_code
from aal.records import Kind

# That release's conf/, file by file. Never change it.
CONF_1 = Path(__file__).with_name("conf_1.json")


def composed_as_released(overrides: Sequence[str], config_dir: str | Path | None, defaults: Sequence[str] = ()) -> Tree:
    with tempfile.TemporaryDirectory() as conf:
        for name, text in json.loads(CONF_1.read_text(encoding="utf-8")).items():
            (path := Path(conf) / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        tree = compose_tree(overrides, config_dir, defaults, Path(conf))
    return tree | {"choices": {group: name for group, name in tree["choices"].items() if group not in LATER_GROUPS}}


def workspace_settings(overrides: Sequence[str], kind: Kind, config_dir: str | Path | None) -> Tree:
    """Return the settings that a workspace of format 1 ran with, as later formats store them."""
    from aal.config.suitability import unused_keys  # It imports torch, which skipping a finished run must not.

    refuse_code(overrides)
    tree, ignored = composed_as_released(overrides, config_dir, ["strategy=recommended"]), []
    if tree["strategy"]["_target_"] == "aal.strategies.pool.recommended.Recommended":
        # It had an annotator model of its own, and took from `cost` only whether length is free.
        own = {"neutrality": ("size_curve", {}), "cost": ("learned", {"per_question": 5.0, "per_word": 0.123})}
        ignored = ["neutrality"] if tree["choices"]["cost"] == "unit" else ["neutrality", "cost"]
        for group in ignored:
            tree["choices"][group], tree[group] = own[group]
    stored = as_stored(tree)
    # What would now be refused was passed over then.
    unused = unused_keys(from_stored(stored, config_dir), kind)
    typed = hydra_internals.parse(overrides)
    kept = [it.word for it in typed if it.key not in unused and it.key.partition(".")[0] not in ignored]
    return stored | {"overrides": kept}
