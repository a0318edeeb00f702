"""The file that holds a whole learner."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

from aal.errors import AalError
from aal.protocols import State
from aal.storage import migrations
from aal.storage.codec import check_format, read_state, write_state
from aal.utils.randomness import Generators

FORMAT = 5


class Recipe(Protocol):
    @property
    def stored(self) -> State:
        """The settings. It may refuse, so it is asked only when a checkpoint is written."""

    @property
    def in_short(self) -> str: ...

    def frame_of(self, learner: Any) -> Any: ...

    def serve(self, learner: Any, folder: Any, port: int | None, browser: bool) -> None: ...


@dataclass(frozen=True)
class Origin:
    """What it takes to build a learner again."""

    recipe: Recipe
    generators: Generators


def write_checkpoint(path: str | PathLike[str], origin: Origin, learner: str, content: State) -> None:
    built = {"settings": origin.recipe.stored, "generators": origin.generators.snapshot()}
    write_state(Path(path).expanduser(), {"format": FORMAT, "checkpoint": learner, **built, **content})


def read_checkpoint(path: str | PathLike[str]) -> State:
    path = Path(path).expanduser()
    if not path.is_file():
        raise AalError(f"There is no checkpoint {path}. A learner writes one with checkpoint(path).")

    def check(state: State) -> None:
        if "checkpoint" not in state:
            raise AalError(f"{path} is not a checkpoint. If it is a saved model, open it with aal.load_model.")
        check_format(path, state.get("format"), FORMAT)

    return migrations.checkpoint(read_state(path, check))
