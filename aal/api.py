"""The Python front door."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from aal.annotations.event_log import EventLog
from aal.annotations.events import Entry, Suggested
from aal.config.assemble import Assembler, pool_settings, stream_settings
from aal.config.stored import from_stored
from aal.errors import AalError
from aal.io.leaks import without_ids, without_label_columns
from aal.io.table import plain
from aal.items.kinds import item_set, stored_item_set
from aal.items.values import as_items, as_labels, is_missing, readable, without_marks
from aal.learners.pool import PoolLearner
from aal.learners.stream import StreamLearner
from aal.records import Label
from aal.storage.checkpoint import read_checkpoint
from aal.utils import checks


def pool_learner(
    items: Iterable[Any],
    classes: Iterable[Label] = (),
    overrides: Sequence[str] = (),
    seed: int | None = None,
    *,
    multi_label: bool = False,
    labels: Iterable[Any] | None = None,
    suggestions: Iterable[Any] | None = None,
    descriptions: Mapping[Label, str] | None = None,
    estimator: Any = None,
    config_dir: str | Path | None = None,
) -> PoolLearner:
    """Return a learner that chooses which of `items` to ask about.

    Args:
        items: Documents, rows of numbers, mixed rows (a data frame or dicts) or photos (`pathlib.Path`s).
        classes: Their names are evidence about documents. A new label adds a class, unless it seems a typo.
        overrides: Settings, such as ["features=lsa"], which needs no download.
        seed: For every random choice. With None, the `seed` of the settings, which is 0.
        multi_label: Whether an item may have several of the classes, as tags. Each label is then a list.
        labels: Those that you already have: one for each item, with None or -1 for the rest.
        suggestions: Another model's label of each item, or None. Answers show how far they can be trusted.
        descriptions: A sentence on any of the classes, by name.
        estimator: A scikit-learn classifier to fit on the items' features, in place of aal's own model.
        config_dir: A folder with options of your own.

    >>> texts = ["great film", "awful film", "a great cast", "an awful plot"]
    >>> learner = pool_learner(texts, ["neg", "pos"], ["features=lsa"], labels=["pos", None, None, None])
    >>> while query := learner.ask():
    ...     learner.tell(query, "pos" if "great" in query.text else "neg", seconds=2.0)
    >>> learner.predict(["just great", "just awful"])
    ['pos', 'neg']
    """
    classes, given = _listed(classes), None if labels is None else as_labels(labels)
    if given and not multi_label and not any(isinstance(label, list | tuple | set) for label in given):
        given = without_marks(given, [*classes, *(descriptions or ())])
    items = without_ids(without_label_columns(items, given or [], classes, getattr(labels, "name", None)))
    held = item_set(readable(as_items(items)), map(str, getattr(items, "columns", ())))
    if not len(held):
        raise AalError("There are no items. Pass a list of documents, rows or photos, or a data frame.")
    known = [None] * len(held) if given is None else given
    if len(known) != len(held):
        raise AalError(f"There are {len(held):,} items but {len(known):,} labels. Put None where there is no label.")
    settings = pool_settings(_completed(overrides, seed, estimator), config_dir, held.kind)
    assembler = Assembler.for_pool(settings, held.kind, config_dir, checks.flag("multi_label", multi_label))
    learner = replace(assembler, estimator=estimator).pool_learner(assembler.pool(held), classes)
    _teach_all(learner, known)
    learner.describe({} if descriptions is None else descriptions)
    if suggestions is not None:
        learner.record(Suggested(_suggested(as_labels(suggestions), learner, classes)))
    learner.was_given_classes = bool(classes)
    return learner


def stream_learner(
    overrides: Sequence[str] = (),
    rate: float | None = None,
    seed: int | None = None,
    *,
    classes: Iterable[Label] = (),
    descriptions: Mapping[Label, str] | None = None,
    estimator: Any = None,
    config_dir: str | Path | None = None,
) -> StreamLearner:
    """Return a learner that decides at once whether to ask about each passing item.

    An item is a row of numbers, a dict by column, or a document.

    Args:
        overrides: Settings, such as ["budget=100"].
        rate: The share of the items to ask about. With None, the strategy decides.
        seed: For every random choice. With None, the `seed` of the settings, which is 0.
        classes: Their names are evidence about documents. A new label adds a class, unless it seems a typo.
        descriptions: A sentence on any of the classes, by name.
        estimator: A scikit-learn classifier to fit on the items' features, in place of aal's own model.
        config_dir: A folder with options of your own.

    >>> stream = stream_learner(rate=0.2)
    >>> asked = 0
    >>> for step in range(200):
    ...     row = [step * 37 % 100]
    ...     if stream.wants(row):
    ...         stream.tell(row, "high" if row[0] >= 50 else "low")
    ...         asked += 1
    >>> stream.predict([[10], [90]]), 35 <= asked <= 45
    (['low', 'high'], True)
    """
    overrides = _completed(overrides, seed, estimator)
    if rate is not None:
        overrides.append(f"rate={checks.positive('rate', rate):.12f}")
    settings = stream_settings(overrides, config_dir)
    learner = replace(Assembler.for_stream(settings, config_dir), estimator=estimator).stream_learner(settings.budget)
    learner.name_classes(classes := _listed(classes), {} if descriptions is None else descriptions)
    learner.was_given_classes = bool(classes)
    return learner


def resume(path: str | PathLike[str], *, estimator: Any = None, config_dir: str | Path | None = None) -> Any:
    """Return the pool or stream learner that wrote a checkpoint. It goes on as that one would have.

    Args:
        path: The file that `checkpoint` wrote.
        estimator: The learner's scikit-learn classifier again, if it had one.
        config_dir: The folder with the learner's options of your own, if it had any.
    """
    checkpoint = read_checkpoint(path)
    if (own := checkpoint["settings"].pop("estimator", None)) != (
        None if estimator is None else type(estimator).__name__
    ):
        raise AalError(
            f"The learner had {f'a {own}. Pass it again as' if own else 'a model of aal. Leave out'} estimator."
        )
    settings = from_stored(checkpoint["settings"], config_dir)
    learner: PoolLearner | StreamLearner
    if checkpoint["checkpoint"] == "stream":
        assembler = Assembler.for_stream(settings, config_dir)
        learner = replace(assembler, estimator=estimator).stream_learner(settings.budget)
    else:
        log = EventLog(stored_item_set(**checkpoint["items"]), checkpoint["multi_label"])
        for entry in checkpoint["events"]:
            log.replay(Entry(**entry))
        assembler = Assembler.for_pool(settings, log.items.kind, config_dir, log.task.multi_label)
        learner = replace(assembler, estimator=estimator).pool_learner(assembler.pool(log.items), log=log)
    learner.restore(checkpoint)
    learner.was_given_classes = checkpoint["was_given_classes"]
    return learner


def open(path: str | PathLike[str], *, config_dir: str | Path | None = None) -> PoolLearner:
    """Return a workspace's learner. Reading it is safe while its page is served.

    What it is asked and told is stored in the workspace, which it then holds until `close`, as a server would.

    Args:
        path: The workspace's folder.
        config_dir: The folder with the workspace's options of your own, if it has any.
    """
    from aal.config.notebook import opened

    return opened(Path(path).expanduser(), None if config_dir is None else Path(config_dir))


def _listed(classes: Iterable[Label]) -> list[Label]:
    if isinstance(classes, str):
        raise AalError(f"classes must be a list of names, not the one string {classes!r}.")
    return as_labels(classes)


def _suggested(labels: list[Any], learner: PoolLearner, classes: list[Label]) -> list[Label | None]:
    """A language model may answer anything, so where classes are given, what is none of them is passed over."""
    if learner.log.task.multi_label:
        raise AalError("Suggestions need one class an item.")
    if len(labels) != len(learner.pool):
        raise AalError(f"There are {len(learner.pool):,} items but {len(labels):,} suggestions. Put None for a gap.")
    labels = without_marks([None if is_missing(it) else it for it in labels], classes)
    if not classes:
        learner.add_classes(dict.fromkeys(label for label in labels if label is not None))
    spelled = {plain(str(name)): name for name in learner.classes}
    kept = [it if it is None or it in learner.classes else spelled.get(plain(str(it))) for it in labels]
    if strays := [label for label, name in zip(labels, kept, strict=True) if name is None and label is not None]:
        logging.getLogger(__name__).warning(
            "Passed over %d suggestions of no class, such as %.40r.", len(strays), strays[0]
        )
    return kept


def _teach_all(learner: PoolLearner, labels: list[Any]) -> None:
    """Every class is added first, so that each of these labels rules out the tags that only others have."""
    task, items = learner.log.task, learner.log.items.original.tolist()
    given = [
        (item, verdict)
        for item, label in zip(items, labels, strict=True)
        if (verdict := task.verdict(label, ())) is not None
    ]
    learner.add_classes(dict.fromkeys(name for _, verdict in given for name in sorted(task.names_in(verdict), key=str)))
    for item, verdict in dict(given).items():  # Once for identical items, since twice would count as a correction.
        learner.teach(item, learner.log.label_in(verdict))


def _completed(overrides: Sequence[str], seed: int | None, estimator: Any) -> list[str]:
    if isinstance(overrides, str):
        raise AalError(f"overrides must be a list, such as [{overrides!r}].")
    words = [*overrides] if seed is None else [*overrides, f"seed={checks.whole_number('seed', seed, least=0)}"]
    if estimator is None:
        return words
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
        raise AalError(f"estimator must be a scikit-learn classifier such as LinearSVC(), not {estimator!r:.60}.")
    if clash := [word for word in words if re.match(r"[+~]*model[.=]", word)]:
        raise AalError(f"{clash[0]} would have no effect, because the estimator is the model. Leave one out.")
    return [*words, "model=forest"]
