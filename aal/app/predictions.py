"""Predictions over HTTP, for a saved model and for a workspace's."""

import asyncio
import html
import json
import queue
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import numpy as np
from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from aal.app.access import Access
from aal.app.replies import AsciiJson, guarded
from aal.errors import AalError
from aal.items.values import as_items
from aal.learners.predictor import Predictor, judged
from aal.records import NOUNS, Items
from aal.storage.cache import uncached
from aal.utils.worker import Worker

MOST_ITEMS, BATCH = 10_000, 1_000


class Wanted(BaseModel):
    items: list[Any] = Field(max_length=MOST_ITEMS, description="Texts; or rows, each an object by column or a list")


class Predictions(BaseModel):
    labels: list[Any] = Field(description="For each item its class, or its list of tags")
    confidence: list[float] = Field(description="The chance that each label is right")
    unfamiliar: list[int | None] = Field(description="1 where an item is unlike those that the model learned from")


class Batcher:
    """Requests that wait together are predicted together, since a batch costs far less than its rows one by one."""

    def __init__(self, current: Callable[[], Predictor]) -> None:
        self._current = current
        self._waiting: queue.SimpleQueue[tuple[list, Future]] = queue.SimpleQueue()
        self._worker = Worker(self._work, "Predicting")

    def submit(self, items: list) -> Future:
        self._waiting.put((items, future := Future[list]()))
        self._worker.wake()
        return future

    def _work(self) -> None:
        while not self._waiting.empty():
            requests, size = [], 0
            with suppress(queue.Empty):
                while size < BATCH:
                    if (request := self._waiting.get_nowait())[1].set_running_or_notify_cancel():
                        requests.append(request)
                        size += len(request[0])
            self._answer(requests)

    def _answer(self, requests: list[tuple[list, Future]]) -> None:
        try:
            model = self._current()
            parts = [_checked(model, items) for items, _ in requests if items]
            joined = np.concatenate(parts) if parts and model.kind == "table" else [it for part in parts for it in part]
            with uncached():
                rows = iter(judged(model, joined) if parts else ())
        except Exception as error:  # One request's fault must not be another's.
            for request in requests:
                self._answer([request]) if len(requests) > 1 else request[1].set_exception(error)
            return
        for items, future in requests:
            future.set_result([next(rows) for _ in items])


def _checked(model: Predictor, items: list) -> Items:
    if model.kind == "photo":  # A path from the network must never choose which file is read.
        raise AalError("Photos are classified on the server's own machine, with aal predict.")
    return as_items(items, model.kind, model.width, model.columns)


def prediction_routes(current: Callable[[], Predictor]) -> APIRouter:
    router, batcher = APIRouter(), Batcher(current)

    @router.post("/predict", response_model=Predictions)
    async def predict(body: Wanted) -> Response:
        """Classify up to 10,000 items. It takes the header Authorization: Bearer TOKEN."""
        return AsciiJson(as_reply(await asyncio.wrap_future(batcher.submit(body.items))))

    return router


def as_reply(rows: list[tuple]) -> dict[str, list]:
    return {name: [row[place] for row in rows] for place, name in enumerate(Predictions.model_fields)}


def model_app(model: Predictor, access: Access) -> FastAPI:
    """Its open routes say nothing of the model but its kind, since class and column names may be private."""
    about = f"Classifies {NOUNS[model.kind]}."
    app = guarded(FastAPI(title="aal", description=about, docs_url=None, redoc_url=None), access)
    app.include_router(prediction_routes(lambda: model))

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Say that the model is loaded. It takes no token."""
        return {"status": "ok"}

    @app.get("/docs", include_in_schema=False)
    @app.get("/", include_in_schema=False)
    def page() -> Response:
        """FastAPI's own page would fetch its scripts from another site."""
        schema, parts = app.openapi(), [f"<h1>aal</h1><p>{about} <a href=openapi.json>The OpenAPI schema</a></p>"]
        for path, methods in schema["paths"].items():
            parts += [
                f"<h2>{method.upper()} {path}</h2><p>{html.escape(it['description'])}</p>"
                for method, it in methods.items()
            ]
        for title, shape in (("What /predict takes", Wanted), ("What it gives", Predictions)):
            fields = (
                f"<dt><code>{json.dumps(name)}</code><dd>{it.description}" for name, it in shape.model_fields.items()
            )
            parts.append(f"<h2>{title}</h2><dl>{''.join(fields)}</dl>")
        return HTMLResponse(
            f"<!doctype html><html lang=en><meta charset=utf-8><title>aal</title><main>{''.join(parts)}"
        )

    return app
