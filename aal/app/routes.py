"""The HTTP interface."""

import mimetypes
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal, TypeAlias
from urllib.parse import quote

from fastapi import APIRouter, Depends, FastAPI, Header, Query, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.background import BackgroundTask

from aal.app import bodies, edits
from aal.app.access import Access
from aal.app.bodies import Reply, Who
from aal.app.predictions import prediction_routes
from aal.app.project_routes import project_routes
from aal.app.replies import AsciiJson, guarded
from aal.app.service import Service
from aal.errors import AalError
from aal.items.pictures import as_jpeg
from aal.storage.journal import NotStoredError

PAGE = Path(__file__).parent / "page"

Export: TypeAlias = Callable[[str, Path, str | None], str | None]
"""Writes the labels, the votes, the model or a light one, and returns anything that its user should be told."""


def make_app(service: Service, export: Export | None, access: Access) -> FastAPI:
    """A study has no `export`, since its rows hold the answer key."""

    async def same_workspace(x_workspace: Annotated[str, Header()] = "") -> None:
        """A page that outlived its server must not answer into the next workspace on that port."""
        if x_workspace not in ("", service.workspace.settings["id"]):
            raise NotStoredError("This address now serves another workspace. Reload, or start the first one again.")

    app = FastAPI(openapi_url=None, dependencies=[Depends(same_workspace)], default_response_class=AsciiJson)
    guarded(app, access)
    app.include_router(prediction_routes(service.predictor), prefix="/api")
    app.include_router(_question_routes(service), prefix="/api")
    app.include_router(project_routes(service), prefix="/api")

    @app.api_route("/api/about", methods=["GET", "POST"])
    def about() -> Reply:
        """The page posts it, to learn of a proxy's effects before anyone has answered."""
        settings, source = service.workspace.settings, service.workspace.source
        facts = {key: settings[key] for key in ("id", "mode", "guidelines", "highlight")}
        facts |= {"name": source.table.name, "kind": source.items.kind, "planned": len(settings.get("plan", ()))}
        facts |= {"goal": None if service.workspace.is_study else service.coach.goal.name}
        return facts | {"shared": access.is_shared, "multi_label": source.multi_label, "is_live": service.is_live}

    @app.get("/api/photo")
    def photo(item: int, size: Annotated[int, Query(ge=32, le=4_096)] = 1_600) -> Response:
        """A photo is named by its item and never by a path, so no other file can be had."""
        return Response(as_jpeg(service.photo(item), size), media_type="image/jpeg")

    @app.get("/api/export")
    def download(
        format: Literal["csv", "jsonl", "xlsx", "parquet", "ris", "onnx"] = "csv",
        what: Literal["labels", "votes", "shares", "model", "light"] = "labels",
        only: str | None = None,
    ) -> Response:
        if export is None:
            raise AalError("A study offers no download, since its rows hold the answers. Its owner can use aal export.")
        with ExitStack() as scratch:
            folder = scratch.enter_context(tempfile.TemporaryDirectory())
            path = Path(folder) / f"{what}.{format if what not in ('model', 'light') or format == 'onnx' else 'aal'}"
            headers = {
                "X-Note": quote(export(what, path, only) or "", errors="replace"),
                "Content-Disposition": f"attachment; filename={path.name}",
            }
            tidy = BackgroundTask(scratch.pop_all().close)
            return FileResponse(path, headers=headers, media_type="application/octet-stream", background=tidy)

    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run.
    app.mount("/", StaticFiles(directory=PAGE, html=True))
    return app


def _question_routes(service: Service) -> APIRouter:
    router, log = APIRouter(), service.log

    @router.get("/next")
    def next_question(caller: Who) -> Reply:
        return service.next(caller.annotator)

    @router.post("/answer")
    def answer(body: bodies.Answer, caller: Who) -> Reply:
        return {"new": service.answer(caller, body.query, body.label, body.seconds, body.among, body.seen)}

    @router.post("/more")
    def more(body: bodies.More, caller: Who) -> Reply:
        return service.more(caller.annotator, body.query, body.seconds, body.size)

    @router.post("/undo")
    def undo(body: bodies.Undo, caller: Who) -> Reply:
        return {"undone": service.undo(caller, body.query)}

    @router.post("/change")
    def change(body: bodies.Change, caller: Who) -> Reply:
        service.edit(caller, lambda: edits.changed(log, body.query, body.label, body.among, body.seen))
        return {}

    @router.post("/note")
    def note(body: bodies.Note, caller: Who) -> Reply:
        service.edit(caller, lambda: edits.noted(log, body.item, body.text, body.flagged, body.reason))
        return {}

    @router.post("/name")
    def hand_over(body: bodies.Handover, caller: Who) -> Reply:
        service.edit(caller, lambda: edits.handed_over(caller.annotator, body.to, body.with_answers))
        return {}

    @router.get("/progress")
    def progress(caller: Who) -> Reply:
        return service.progress(caller.annotator)

    return router
