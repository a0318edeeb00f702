from functools import partial

import pytest
from fastapi.testclient import TestClient

from aal.cli.label import make_service
from aal.cli.workspaces import Learning
from aal.data.files.extract import FileItems
from aal.data.files.table import Table
from aal.items.kinds import item_set
from aal.labelling.routes import make_app
from aal.labelling.workspace import Workspace


@pytest.fixture
def open_service(tmp_path):
    """Return a function that serves documents in this process, and gives a client and the service."""
    services = []

    def start(texts, classes, *overrides, token=None, check_share=0.1, config_dir=None):
        source = FileItems(Table("t", ["text"], [[text] for text in texts], []), item_set(texts), [None] * len(texts))
        learning = Learning(source, None, ["logger=none", *overrides], config_dir)
        settings = {"mode": "label", "classes": classes, "check_share": check_share, "budget": None, "guidelines": ""}
        workspace = Workspace.create(tmp_path / f"w{len(services)}", source, settings)
        workspace.start_writing({})
        services.append(make_service(workspace, learning))
        app = make_app(services[-1], partial(learning.export, workspace), token)
        return TestClient(app, base_url="http://127.0.0.1"), services[-1]

    yield start
    for service in services:
        service.close()
