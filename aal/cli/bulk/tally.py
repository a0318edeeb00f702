"""What `aal predict` found, in a few lines."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from aal.cli.program import as_typed
from aal.learners.predictor import Predictor
from aal.models.familiarity import EXPECTED

CLASSES_SHOWN = 10


class Tally:
    def __init__(self) -> None:
        self.classes: Counter[Any] = Counter()
        self.rows = self.empty = self.unfamiliar = 0

    def counting(self, rows: Iterable[tuple]) -> Iterator[tuple]:
        for row in rows:
            label, _, is_unfamiliar = row[:3]
            for name in label if isinstance(label, list) else [label] * (label is not None):
                self.classes[name] += 1
            self.rows, self.empty, self.unfamiliar = (
                self.rows + 1,
                self.empty + (label is None),
                self.unfamiliar + bool(is_unfamiliar),
            )
            yield row

    def lines(self, model: Predictor, out: Path | None) -> list[str]:
        shares = [f"{name!r:.40} {self._share(count)}" for name, count in self.classes.most_common(CLASSES_SHOWN)]
        shares += [f"and {len(self.classes) - len(shares):,} more"] * (len(self.classes) > len(shares))
        lines = [f"Predicted: {', '.join(shares) or 'nothing'}."]
        lines += [f"Left empty: {self.empty:,} ({self._share(self.empty)})."] * bool(self.empty)
        if model.familiarity is None:
            return [*lines, "This model cannot tell what is unfamiliar, so aal_unfamiliar is empty."]
        lines.append(
            f"Unfamiliar: {self.unfamiliar:,} ({self._share(self.unfamiliar)}). Of rows like those that the model "
            f"learned from, about {EXPECTED:.0%} would be."
        )
        if self.unfamiliar and out is not None:
            names = shlex.quote(str(out)), shlex.quote(model.workspace or "DIR")
            lines.append(as_typed("To label them: aal add {} --workspace {} --unfamiliar".format(*names)))
        return lines

    def _share(self, count: int) -> str:
        return f"{count / max(1, self.rows):.1%}"
