"""The real command, serving from a thread of this process. It starts several times sooner than a process does."""

import queue
import sys
import threading

import httpx
import uvicorn

from aal.app import server
from aal.cli.main import main


class Hosted:
    def __init__(self, monkeypatch, *arguments, port=0):
        started, make_app, interval = queue.Queue(), server.make_app, sys.getswitchinterval()

        class Watched(uvicorn.Server):
            async def startup(self, sockets):
                await super().startup(sockets)
                started.put((self, sockets[0].getsockname()[1]))

        def noted(service, export, access):
            self.service, self.log, self.token = service, service.log, access.token
            return make_app(service, export, access)

        words = [*map(str, arguments), "--no-browser", "--port", str(port)]
        with monkeypatch.context() as patch:
            patch.setattr(uvicorn, "Server", Watched)
            patch.setattr(server, "make_app", noted)
            self._thread = threading.Thread(target=lambda: started.put((None, main(words))), daemon=True)
            self._thread.start()
            self._server, self.port = started.get(timeout=120)
        sys.setswitchinterval(interval)
        assert self._server, f"It ended with status {self.port}."
        self.url, headers = (
            f"http://127.0.0.1:{self.port}/#token={self.token}",
            {"Authorization": f"Bearer {self.token}"},
        )
        self.client = httpx.Client(base_url=self.url.partition("#")[0], headers=headers, trust_env=False, timeout=60)

    def get(self, path, who="", **values):
        return self.client.get(f"/api/{path}", params=values, headers={"X-Annotator": who}).raise_for_status().json()

    def post(self, path, who="", status=200, **body):
        reply = self.client.post(f"/api/{path}", json=body, headers={"X-Annotator": who})
        assert reply.status_code == status, reply.text
        return reply.json()

    def answer(self, label, who="", seconds=2):
        """`label` is a function of the item."""
        question = self.get("next", who)
        self.post("answer", who, query=question["query"], label=label(question["item"]), seconds=seconds)
        return question

    def rename(self, name, to, **options):
        return self.post("classes/rename", **{"from": name, "to": to}, **options)

    def label(self, items, label, who="", **options):
        return self.post("label", who, items=items, label=label, seen=self.get("browse")["seen"], **options)

    def stop(self):
        self._server.should_exit = True
        self._thread.join()
