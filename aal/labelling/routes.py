"""The HTTP interface."""

import mimetypes
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import unquote

from fastapi import Depends, FastAPI, Header, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from aal.errors import AalError
from aal.events import NOBODY_NAMED
from aal.labelling.access import AccessControl
from aal.labelling.journal import NotStoredError
from aal.labelling.service import Service, StaleError

PAGE = Path(__file__).parent / "page"
Seconds = Annotated[float, Field(ge=0, le=1e7, allow_inf_nan=False, strict=True)]


class Change(BaseModel):
    query: int
    label: str | None


class Answer(Change):
    seconds: Seconds | None = None


class More(BaseModel):
    query: int
    seconds: Seconds = 0
    size: int | None = None


class Undo(BaseModel):
    query: int | None = None


class NewClass(BaseModel):
    name: str = Field(max_length=200)


class Description(NewClass):
    description: str


async def annotator_of(x_annotator: Annotated[str, Header(max_length=1_000)] = "") -> str:
    return unquote(x_annotator).strip() or NOBODY_NAMED


Annotator = Annotated[str, Depends(annotator_of)]


def make_app(service: Service, export: Callable[[Path], object], token: str | None = None) -> FastAPI:
    async def same_workspace(x_workspace: Annotated[str, Header()] = "") -> None:
        """A page that outlived its server must not answer into the next workspace on that port."""
        if x_workspace not in ("", service.workspace.settings["id"]):
            raise NotStoredError("This address now serves another workspace. Reload, or start the first one again.")

    app = FastAPI(openapi_url=None, dependencies=[Depends(same_workspace)])
    app.add_middleware(AccessControl, token=token)
    app.add_exception_handler(AalError, _explain)
    app.add_exception_handler(RequestValidationError, _explain)

    @app.get("/api/next")
    def next_question(annotator: Annotator) -> dict[str, Any]:
        return service.next(annotator)

    @app.post("/api/answer")
    def answer(body: Answer, annotator: Annotator) -> dict[str, Any]:
        return {"new": service.answer(annotator, body.query, body.label, body.seconds)}

    @app.post("/api/more")
    def more(body: More, annotator: Annotator) -> dict[str, Any]:
        return service.more(annotator, body.query, body.seconds, body.size)

    @app.post("/api/undo")
    def undo(body: Undo, annotator: Annotator) -> dict[str, Any]:
        return {"undone": service.undo(annotator, body.query)}

    @app.post("/api/change")
    def change(body: Change, annotator: Annotator) -> dict[str, Any]:
        service.change(annotator, body.query, body.label)
        return {}

    @app.post("/api/classes")
    def add_class(body: NewClass, annotator: Annotator) -> dict[str, Any]:
        return {"classes": service.add_class(annotator, body.name)}

    @app.post("/api/classes/describe")
    def describe(body: Description, annotator: Annotator) -> dict[str, Any]:
        service.describe(annotator, body.name, body.description)
        return {}

    @app.get("/api/history")
    def history(skip: Annotated[int, Query(ge=0)] = 0, count: Annotated[int, Query(ge=1)] = 20) -> dict[str, Any]:
        return service.history(skip, count)

    @app.get("/api/progress")
    def progress() -> dict[str, Any]:
        return service.progress()

    @app.get("/api/about")
    def about() -> dict[str, Any]:
        settings = service.workspace.settings
        facts = {key: settings[key] for key in ("id", "mode", "guidelines")}
        name, planned = service.workspace.source.table.name, len(settings.get("plan", ()))
        return {**facts, "name": name, "planned": planned, "shared": token is not None}

    @app.get("/api/export")
    def download(format: Literal["csv", "jsonl", "xlsx"] = "csv") -> Response:
        with tempfile.TemporaryDirectory() as folder:
            export(path := Path(folder) / f"labels.{format}")
            disposition = {"Content-Disposition": f"attachment; filename={path.name}"}
            return Response(path.read_bytes(), headers=disposition, media_type="application/octet-stream")

    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers will not run.
    app.mount("/", StaticFiles(directory=PAGE, html=True))
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        return JSONResponse({"error": "; ".join(faults)}, 422)
    status = {StaleError: 409, NotStoredError: 507}.get(type(error), 400)  # type: ignore[arg-type]
    return JSONResponse({"error": str(error).encode(errors="replace").decode()}, status)
