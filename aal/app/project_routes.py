"""The calls for classes, rows, browsing, the team and papers. A study has none of these."""

import io
import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Annotated

from fastapi import APIRouter, Depends, Query

from aal.annotations.events import ClassRenamed, Event
from aal.app import bodies, edits
from aal.app.bodies import Reply, Who
from aal.app.browse import Browser, Filter
from aal.app.people import people
from aal.app.screening import Screening
from aal.app.service import Caller, Service
from aal.errors import AalError
from aal.io.json_records import read_json
from aal.io.nested import with_nested_columns
from aal.io.read import read_table
from aal.io.table import Hints


def project_routes(service: Service) -> APIRouter:
    async def is_no_study() -> object:
        return service.coach

    router = APIRouter(dependencies=[Depends(is_no_study)])
    for add_routes in (_classes, _rows, _browsing, _screening):
        add_routes(router, service)
    return router


def _step(service: Service, caller: Caller, body: bodies.Step, checked: Callable[[], Event | None]) -> Reply:
    if body.preview:
        return {"effect": service.preview(caller, checked)}
    return {"entry": service.edit(caller, checked, body.effect), "classes": list(service.log.classes)}


def _classes(router: APIRouter, service: Service) -> None:
    log, step = service.log, partial(_step, service)

    @router.get("/classes")
    def classes() -> Reply:
        with service.turn():
            counts = zip(log.classes, log.labels.counts(), strict=True)
            rows = [
                {"name": it, "labels": count, "description": log.descriptions.get(str(it), "")} for it, count in counts
            ]
            changes = [
                {
                    "entry": change.entry.id,
                    "annotator": change.entry.annotator,
                    "kind": "merge" if change.is_merge else change.event.kind,
                    "name": change.event.name,
                    "to": change.event.to if isinstance(change.event, ClassRenamed) else None,
                }
                for change in log.scheme.changes[-1:]
            ]
            return {"classes": rows, "last_change": next(iter(changes), None), "seen": service.workspace.last_entry}

    @router.post("/classes")
    def add_class(body: bodies.NewClass, caller: Who) -> Reply:
        return step(caller, bodies.Step(), lambda: edits.class_added(log, body.name))

    @router.post("/classes/describe")
    def describe(body: bodies.Description, caller: Who) -> Reply:
        return step(caller, body, lambda: edits.described(log, body.name, body.description, body.seen))

    @router.post("/classes/rename")
    def rename(body: bodies.Rename, caller: Who) -> Reply:
        names = body.name, body.to
        return step(caller, body, lambda: edits.class_renamed(log, *names, body.seen, service.coach.described))

    @router.post("/classes/delete")
    def delete(body: bodies.OldClass, caller: Who) -> Reply:
        coach = service.coach
        return step(caller, body, lambda: edits.class_deleted(log, body.name, body.seen, coach.described, coach.goal))

    @router.post("/revert")
    def revert(body: bodies.Revert, caller: Who) -> Reply:
        return step(caller, body, lambda: edits.reverted(log, body.entry, service.coach.described))


def _rows(router: APIRouter, service: Service) -> None:
    @router.post("/items")
    def add_rows(body: bodies.Rows, caller: Who) -> Reply:
        table = read_json(io.StringIO(json.dumps(body.rows)), "the request", Hints())
        return service.add(caller.annotator, with_nested_columns(table, service.log.items.columns))

    @router.post("/items/file")
    def add_file(body: bodies.Upload, caller: Who) -> Reply:
        with tempfile.TemporaryDirectory() as folder:
            name = PureWindowsPath(body.name.replace("\0", "")).name.strip(".") or "rows"
            (path := Path(folder) / name).write_bytes(body.content)
            return service.add(caller.annotator, read_table(path, Hints(names=service.log.items.columns)))


def _browsing(router: APIRouter, service: Service) -> None:
    log, browser = service.log, Browser(service)
    service.closing.callback(browser.overview.preparing.stop)

    @router.get("/browse")
    def browse(wanted: Annotated[bodies.Page, Query()], caller: Who) -> Reply:
        return browser.page(caller.annotator, wanted, wanted.count)

    @router.get("/browse/all")
    def all_matches(wanted: Annotated[Filter, Query()]) -> Reply:
        return browser.all_of(wanted)

    @router.get("/themes")
    def themes() -> Reply:
        return browser.overview.themes()

    @router.post("/themes/prepare")
    def prepare() -> Reply:
        """The page calls it on opening Browse, since a large file takes a while to compare."""
        browser.overview.preparing.wake()
        return {}

    @router.get("/why")
    def why(item: int, label: str | None = None) -> Reply:
        return browser.overview.why(item, label)

    @router.get("/document")
    def document(item: int) -> Reply:
        return browser.document(item)

    @router.post("/label")
    def label(body: bodies.Labelling, caller: Who) -> Reply:
        said = body.items, body.label, body.among, body.seen, body.decides
        reply = _step(service, caller, body, lambda: edits.labelled(log, caller.annotator, *said))
        stored = log.labellings.get(reply.get("entry") or 0)
        return reply | {"changed": len(stored.body["items"]) if stored else 0}

    @router.post("/withdraw")
    def withdraw(body: bodies.Withdrawal, caller: Who) -> Reply:
        return _step(service, caller, body, lambda: edits.withdrawn(log, body.items, body.person))

    @router.get("/team")
    def team() -> Reply:
        with service.turn():
            learner = service.coach.learner
            return people(service.workspace, learner.training.estimator.suggestions_accuracy() if learner else None)


def _screening(router: APIRouter, service: Service) -> None:
    def screening() -> Screening | None:
        """To compare the records takes a while, so it is done out of turn."""
        with service.turn():
            found = service.screening
        _ = found and found.candidates
        return found

    def record(papers: Screening, item: int) -> Reply:
        paper, log = papers.papers[item], service.log
        label = log.label_in(log.labels.label_of(item))
        return paper._asdict() | {"item": item, "file": paper.file or papers.table.name, "label": label}

    @router.post("/highlight")
    def highlight(body: bodies.Highlight) -> Reply:
        with service.turn():
            service.workspace.start_writing({"highlight": [word.strip() for word in body.words if word.strip()]})
        return {}

    @router.get("/pairs")
    def pairs(count: Annotated[int, Query(ge=1, le=10_000)] = 20) -> Reply:
        if (papers := screening()) is None:
            return {"pairs": [], "total": None}
        with service.turn():
            found = papers.open_pairs()
            return {"pairs": [[record(papers, it) for it in pair] for pair in found[:count]], "total": len(found)}

    @router.post("/pair")
    def pair(body: bodies.Pair, caller: Who) -> Reply:
        if (papers := screening()) is None:
            raise AalError("Only papers are merged, and this workspace has none.")
        return _step(service, caller, bodies.Step(), lambda: papers.paired(*body.items, body.same))

    @router.get("/screening")
    def counts() -> Reply:
        papers = screening()
        with service.turn():
            found, lines = (papers and papers.report()) or ({}, [])
            return {"counts": list(found.items()), "lines": lines, "classes": list(service.log.classes)}
