"""Labels as other labelling tools export them. Each rule knows its tool's files by their columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from aal.io.table import Table, as_text, counted, plain


class Sought(NamedTuple):
    label: str | None
    classes: Sequence[str]
    multi_label: bool


class Given(NamedTuple):
    column: int
    cells: list[Any]
    """What the column comes to: for each row a label, a list of them, or None."""
    note: str


def labels_by_tool(table: Table, sought: Sought) -> Given | None:
    if table.has("aal_label") and sought.label is None:
        return None
    return next(
        filter(None, (rule(table, sought) for rule in (_label_studio, _prodigy, _doccano, _hugging_face))), None
    )


def own_columns(table: Table) -> list[int]:
    """Return those in which a tool keeps its books."""
    if _is_label_studio(table):
        return [column for column, name in enumerate(table.columns) if table.style.derived.get(name) != "data"]
    return []


def _is_label_studio(table: Table) -> bool:
    return table.has("annotations") and "data" in table.style.derived.values()


def _label_studio(table: Table, sought: Sought) -> Given | None:
    """A task has annotations, and each of those has choices for one question or more."""
    if not _is_label_studio(table):
        return None
    column = table.find("annotations")
    tasks = list(map(_choices_by_question, table.cells(column)))
    questions = [name for name, _ in Counter(name for task in tasks for name in task).most_common()]
    if sought.label not in (None, "annotations", *questions):
        return None
    classes = set(map(plain, sought.classes))
    fitting = (name for task in tasks for name, said in task.items() if classes & set(map(plain, said[0])))
    question = sought.label if sought.label in questions else next(fitting, next(iter(questions), ""))
    cells = [list(Counter(task[question][::-1]).most_common(1)[0][0]) if question in task else None for task in tasks]
    note = f"It is from Label Studio. The labels are the choices for {question!r}, by the most annotators."
    others = [name for name in questions if name != question]
    return Given(column, cells, note + f" For another, use --label {' or '.join(others)}." * bool(others))


def _choices_by_question(annotations: Any) -> dict[str, list[tuple[str, ...]]]:
    said: dict[str, list[tuple[str, ...]]] = {}
    for annotation in _objects(annotations):
        for result in [] if annotation.get("was_cancelled") else _objects(annotation.get("result")):
            if isinstance(value := result.get("value"), dict) and isinstance(value.get("choices"), list):
                said.setdefault(str(result.get("from_name")), []).append(tuple(sorted(map(as_text, value["choices"]))))
    return said


def _objects(cell: Any) -> list[dict[str, Any]]:
    return [part for part in cell if isinstance(part, dict)] if isinstance(cell, list) else []


def _prodigy(table: Table, sought: Sought) -> Given | None:
    """A row is a proposal, and its answer says whether that holds."""
    name = next(filter(table.has, ("accept", "label")), None)
    if name is None or not table.has("answer") or plain(sought.label or name) != name:
        return None
    column, answers = table.find(name), table.texts(table.find("answer"))
    if not {""} < {"", *answers} <= {"", "accept", "reject", "ignore"}:
        return None
    proposed = list(table.cells(column))
    opposite = (
        None if name == "accept" or sought.multi_label else _opposite(set(map(as_text, proposed)), sought.classes)
    )
    cells = [{"accept": label, "reject": opposite}.get(answer) for label, answer in zip(proposed, answers, strict=True)]
    rejected, fate = answers.count("reject"), "no label" if opposite is None else f"the label {opposite!r}"
    return Given(column, cells, f"It is from Prodigy. Gave {counted(rejected, 'rejected row')} {fate}.")


def _opposite(proposed: set[str], classes: Sequence[str]) -> str | None:
    """Where one label was proposed throughout, to reject it is to choose the other class."""
    if len(proposed := proposed - {""}) != 1:
        return None
    label = next(iter(proposed))
    others = [name for name in classes if plain(name) != plain(label)]
    return f"not {label}" if not others else others[0] if len(others) == 1 and len(classes) == 2 else None


def _doccano(table: Table, sought: Sought) -> Given | None:
    """Its empty list is a row that nobody has seen, and not one to which no tag applies."""
    if not (sought.multi_label and {"Comments", "label"} <= set(table.columns) and sought.label in (None, "label")):
        return None
    cells = [cell or None for cell in table.cells(table.find("label"))]
    return Given(table.find("label"), cells, "It is from doccano, where a row without tags is unlabelled.")


def _hugging_face(table: Table, sought: Sought) -> Given | None:
    """A number that the file does not name, such as -1, is no label."""
    described = [name for name in table.class_names if table.has(name) and plain(sought.label or name) == plain(name)]
    if len(described) != 1:
        return None
    column, names = table.find(described[0]), table.class_names[described[0]]
    wants_numbers = bool(sought.classes) and all(name.isdecimal() for name in sought.classes)
    known = {number: number if wants_numbers else name for number, name in enumerate(names)}
    cells = [known.get(cell) if isinstance(cell, int) else cell for cell in table.cells(column)]
    return Given(column, cells, f"The file names {len(names):,} classes. Any other number, such as -1, is no label.")
