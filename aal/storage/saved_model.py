"""The file that holds a trained model."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from aal.errors import AalError
from aal.protocols import State
from aal.storage import migrations
from aal.storage.codec import Reading, check_format, read_state, write_state

FORMAT = 3


def write_model(path: Path, parts: State) -> None:
    write_state(path, {"format": FORMAT, **parts})


def read_model(path: Path, trusted: Iterable[type], device: str) -> State:
    if not path.is_file():
        raise AalError(f"There is no model file {path}. A run saves one as model.aal in its folder.")

    def check(state: State) -> None:
        if "checkpoint" in state:
            raise AalError(f"{path} is a checkpoint. Open it with aal.resume, and save a model from that learner.")
        check_format(path, state.get("format"), FORMAT)

    with Reading.of(trusted, device, migrations.part):
        parts = migrations.saved_model(read_state(path, check))
    return {name: part for name, part in parts.items() if name != "format"}
