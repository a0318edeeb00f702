from functools import partial

import pytest
from fastapi.testclient import TestClient

from aal.app.access import Access
from aal.app.routes import make_app
from aal.config.learning import Learning
from aal.io.extract import FileItems
from aal.io.table import Table
from aal.items.kinds import item_set
from aal.storage.workspace import Workspace
from tests.helpers import write_csv
from tests.hosted import Hosted


@pytest.fixture
def open_service(tmp_path):
    """Return a function that serves documents in this process, and gives a client and the service."""
    services = []

    def start(texts, classes, *overrides, is_shared=False, check_share=0.1, config_dir=None):
        source = FileItems(Table("t", ["text"], [[text] for text in texts], []), item_set(texts), [None] * len(texts))
        learning = Learning.new(source.items, ["logger=none", *overrides], config_dir)
        settings = {"mode": "label", "classes": classes, "check_share": check_share, "budget": None, "guidelines": ""}
        workspace = Workspace.create(tmp_path / f"w{len(services)}", source, settings)
        workspace.start_writing({})
        services.append(learning.service(workspace))
        app = make_app(services[-1], partial(learning.download, workspace), Access("secret", is_shared))
        return TestClient(app, base_url="http://127.0.0.1", headers={"Authorization": "Bearer secret"}), services[-1]

    yield start
    for service in services:
        service.close()


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    servers = []
    yield lambda *words, **options: servers.append(Hosted(monkeypatch, *words, **options)) or servers[-1]
    for server in servers:
        server.stop()


@pytest.fixture
def project(host, tmp_path):
    """Return a function that serves a new workspace, w. It takes texts, or rows of which the first is the header."""

    def start(rows, *words, classes="billing,bug,delivery", features="lsa"):
        write_csv(tmp_path / "in.csv", [["text"], *([text] for text in rows)] if isinstance(rows[0], str) else rows)
        settings = ["logger=none", *([f"features={features}"] if features else []), *words]
        return host("label", "in.csv", "--workspace", "w", "--classes", classes, *settings)

    return start
