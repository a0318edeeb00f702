"""Importing this saves the time that each test process would spend on the same work."""

import gc
import hashlib
import os
import pickle
from pathlib import Path

from hydra.core.plugins import Plugins

from aal.config import hydra_internals
from aal.utils.files import atomic_path

FOLDER, ENCODER = "AAL_TEST_COMPOSITIONS", "AAL_TEST_DEFAULT_ENCODER"
load = hydra_internals.load


def load_for_a_test(conf, overrides, folder):
    """A test gets the pretrained encoder, which is slow, only if it names it or has the fixture `default_encoder`."""
    composed = load_once(conf, overrides, folder)
    is_wanted = ENCODER in os.environ or any(word.startswith(("features=", "features.name")) for word in overrides)
    if is_wanted or composed.hydra.runtime.choices.get("features") != "pretrained":
        return composed
    return load_once(conf, ["features=lsa", *overrides], folder)


def load_once(conf, overrides, folder):
    """Hydra takes half a second each time, so the same words and files are composed once."""
    if FOLDER not in os.environ:
        return load(conf, overrides, folder)
    hydra_internals.setup_globals()
    files = [
        [(file.relative_to(root).as_posix(), file.read_bytes()) for file in sorted(root.rglob("*.yaml"))]
        for root in filter(None, [conf, folder])
    ]
    path = Path(os.environ[FOLDER]) / hashlib.sha256(repr([list(overrides), files]).encode()).hexdigest()
    if not path.exists():
        composed = pickle.dumps(load(conf, overrides, folder))
        with atomic_path(path) as scratch:
            scratch.write_bytes(composed)
    return pickle.loads(path.read_bytes())


hydra_internals.load = load_for_a_test
Plugins.instance()
gc.set_threshold(100_000, 50, 100)  # With torch loaded, each full collection takes a while.
