import threading

import pytest
from fastapi.testclient import TestClient

from aal.cli import sitting
from aal.data.files.table import Table
from aal.labelling.auditor import Auditor
from aal.labelling.chooser import ActiveChooser
from aal.labelling.desk import Desk
from aal.labelling.routes import make_app
from aal.labelling.workspace import Documents, Workspace


@pytest.fixture
def open_desk(tmp_path):
    """Return a function that serves documents in this process, and gives a client and the desk."""
    desks = []

    def start(texts, classes, token=None, check_share=0.1):
        folder = tmp_path / f"w{len(desks)}"
        documents = Documents(
            Table("t", ["text"], [[text] for text in texts], []), texts, ("text",), [None] * len(texts)
        )
        settings = {"mode": "label", "classes": classes, "check_share": check_share, "budget": None, "guidelines": ""}
        workspace, guard = Workspace.create(folder, documents, {**settings, "overrides": []}), threading.Condition()
        make = sitting.learner_maker(workspace, sitting.learner_settings(documents, [], None))
        chooser, auditor = ActiveChooser(workspace, make(), guard), Auditor(workspace, make(), guard, tensorboard=False)
        desks.append(Desk(workspace, guard, chooser, [auditor]))
        app = make_app(desks[-1], sitting.exporter(workspace, make), token)
        return TestClient(app, base_url="http://127.0.0.1"), desks[-1]

    yield start
    for desk in desks:
        desk.close()
