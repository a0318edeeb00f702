"""Labels as other labelling tools export them. Each rule knows its tool's files by their columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from aal.io import decisions
from aal.io.labels import majority
from aal.io.names import BY_PEOPLE
from aal.io.papers import papers_in
from aal.io.table import Table, as_text, counted, plain, tidy_text
from aal.io.tags import listed

RESPONSES = re.compile(r"responses\.([^.]+)|([^.]+)\.responses")
ARGILLAS = re.compile(r"responses|suggestion|^status$|^_server_id$")


class Sought(NamedTuple):
    label: str | None
    classes: Sequence[str]
    multi_label: bool
    as_typed: bool = False
    """Whether 1 and 0 are the classes' names, as in a simulation."""


class Given(NamedTuple):
    column: int
    cells: list[Any]
    """What the column comes to: for each row a label, a list of them, or None."""
    note: str


def labels_by_tool(table: Table, sought: Sought) -> Given | None:
    is_export = table.has("aal_label") and sought.label is None
    rules = [_screening] if is_export else [_screening, _label_studio, _argilla, _prodigy, _doccano, _hugging_face]
    return next(filter(None, (rule(table, sought) for rule in rules)), None)


def own_columns(table: Table) -> list[int]:
    """Return those in which a tool keeps its books."""
    if _is_label_studio(table):
        return [column for column, name in enumerate(table.columns) if table.style.derived.get(name) != "data"]
    return [at for at, name in enumerate(table.columns) if ARGILLAS.search(name)] if _questions(table) else []


def _screening(table: Table, sought: Sought) -> Given | None:
    """A paper has a decision if all who have spoken agree: the reviewers, the tools and aal's own export."""
    if sought.multi_label or not (sought.label is None or table.has(str(sought.label))):
        return None
    is_papers, named = papers_in(table) is not None, None if sought.label is None else table.find(sought.label)
    sides = decisions.sides(sought.classes) if sought.classes else None
    names = [*decisions.COLUMNS, *["label"] * bool(is_papers and sides)]
    ticks = [table.find(it) for it in names if table.has(it)] if named is None else [named] * bool(sides)
    ticks = [it for it in ticks if (is_papers or sides) and not sought.as_typed and _holds_decisions(table, it, sought)]
    notes = [it for it in decisions.noted_in(table) if named in (None, it)]
    if not (ticks or notes) or (named is None and table.has("label") and not table.has("aal_label") and not sides):
        return None
    own = _own_labels(table) if named is None else []
    if not (sides := sides or (None if sought.classes else decisions.sides(list({*own} - {""}) or ["include"]))):
        table.notes.append("It has screening decisions. To read them, call the classes include and exclude.")
        return None
    cells, meanings = [], {True: sides[0], False: sides[1], None: None}
    for row, label in zip(table.rows, own or [""] * len(table.rows), strict=True):
        said = {meanings[it] for at in (*ticks, *notes) for it in decisions.opinions_in(row[at], at in notes)}
        cells.append(said | {label} - {""})
    note = f"Read the screening decisions in {table.named([*ticks, *notes])} as {sides[0]!r} and {sides[1]!r}."
    if left := sum(len(said) > 1 or None in said for said in cells):
        note += f" Left open, as a conflict or a maybe: {left:,}."
    column = table.find("aal_label") if own else [*ticks, *notes][0]
    return Given(column, [said.pop() if len(said) == 1 else None for said in cells], note)


def _holds_decisions(table: Table, column: int, sought: Sought) -> bool:
    """A column that holds the classes themselves is an ordinary one."""
    held = {plain(tidy_text(cell)[:20]) for cell in table.cells(column)} - {"", "-1", "-1.0", "maybe"}
    is_ordinary = held <= set(map(plain, sought.classes)) and plain(table.columns[column]) not in decisions.COLUMNS
    return bool(held) and held <= decisions.INCLUDE | decisions.EXCLUDE and not is_ordinary


def _own_labels(table: Table) -> list[str]:
    if not table.has("aal_label"):
        return []
    sources = table.texts(table.find("aal_source")) if table.has("aal_source") else [""] * len(table.rows)
    pairs = zip(table.texts(table.find("aal_label")), sources, strict=True)
    return [label.strip() if plain(source) in BY_PEOPLE else "" for label, source in pairs]


def _questions(table: Table) -> dict[str, int]:
    """Return the column of each of Argilla's questions."""
    found = {it[1] or it[2]: at for at, name in enumerate(table.columns) if (it := RESPONSES.fullmatch(name))}
    suggested = (it[1] for name in table.columns if (it := re.fullmatch(r"(.+)-suggestion", name)))
    found |= {name: table.find(name) for name in suggested if table.has(name)}
    if not found and table.has("responses") and table.has("fields"):  # As its server gives them.
        given = (it.get("values") for row in table.sample for it in _objects(row[table.find("responses")]))
        found = {name: table.find("responses") for values in given if isinstance(values, dict) for name in values}
    return found


def _argilla(table: Table, sought: Sought) -> Given | None:
    """A suggestion is a model's, and a draft or a discarded response is nobody's label."""
    questions = _questions(table)
    named = [it for it, at in questions.items() if sought.label in (it, table.columns[at])]
    if not questions or not (named or sought.label is None):
        return None
    question = next(iter(named), "label" if "label" in questions else next(iter(questions)))
    column, states = questions[question], f"{table.columns[questions[question]]}.status"
    cells = []
    for row in table.rows:
        given = _as_list(row[column])
        status = _as_list(row[table.find(states)]) if table.has(states) else []
        said = [it if isinstance(it, dict) else {"value": it} for it in given]
        said = [it | {"status": state} for it, state in zip(said, status, strict=False)] or said
        submitted = [it for it in said if it.get("status") in (None, "submitted")]
        values = [answer.get("value") for it in submitted if (answer := it.get("values", {question: it}).get(question))]
        chosen = majority([tuple(sorted(map(as_text, it))) if isinstance(it, list) else as_text(it) for it in values])
        cells.append(list(chosen) if isinstance(chosen, tuple) else chosen)
    note = f"It is from Argilla. The labels are the responses to {question!r}, by the most annotators."
    others = [name for name in questions if name != question]
    return Given(column, cells, note + f" For another, use --label {' or '.join(others)}." * bool(others))


def _as_list(cell: Any) -> list[Any]:
    found = listed(cell) if isinstance(cell, str) else cell
    return found if isinstance(found, list) else []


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
