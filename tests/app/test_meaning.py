"""Two people change a workspace in any order. It must hold what a plain model says that each of them meant.

The model knows classes by number, and never by name. A merge makes a new number, which its undoing takes away.
"""

import itertools
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from fastapi.testclient import TestClient
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from aal.app.access import Access
from aal.app.routes import make_app
from aal.config.assemble import pool_settings
from aal.config.learning import Learning
from aal.io.extract import FileItems
from aal.io.table import Table
from aal.items.kinds import item_set
from aal.storage.workspace import Workspace

PEOPLE, NAMES, PICK = st.sampled_from(["ana", "ben"]), st.sampled_from("abcde"), st.integers(0, 99)


@dataclass(frozen=True)
class Said:
    step: int
    item: int
    who: str
    meant: int
    kind: str


class Meaning(RuleBasedStateMachine):
    composed = None

    def __init__(self):
        super().__init__()
        self.folder, self.texts = tempfile.TemporaryDirectory(), [f"text number {n}" for n in range(6)]
        source = FileItems(
            Table("t", ["text"], [[it] for it in self.texts], []), item_set(self.texts, ["text"]), [None] * 6
        )
        words = ["logger=none", "features=ngrams", "strategy=random", "view=whole"]
        Meaning.composed = Meaning.composed or pool_settings(words)
        facts = {"mode": "label", "classes": list("abc"), "check_share": 0, "budget": None, "guidelines": ""}
        workspace = Workspace.create(Path(self.folder.name), source, facts | {"label": "label"})
        workspace.start_writing({})
        self.service = Learning(source.items, self.composed, None).service(workspace)
        self.client = TestClient(make_app(self.service, None, Access("t", True))).__enter__()
        self.undone = False
        self.names, self.part_of, self.numbers = dict(enumerate("abc")), {}, itertools.count(3)
        self.said, self.changes, self.bulks, self.screens, self.steps = [], [], [], {}, itertools.count()

    def teardown(self):
        stored = Workspace.open(Path(self.folder.name)).log
        assert (stored.classes, stored.labels.of_each_item()) == (self.log.classes, self.log.labels.of_each_item())
        self.client.__exit__(None, None, None)
        self.service.close()
        self.folder.cleanup()

    @property
    def log(self):
        return self.service.log

    def call(self, path, who, **body):
        headers = {"Authorization": "Bearer t", "X-Annotator": who}
        reply = self.client.request("POST" if body else "GET", f"/api/{path}", json=body or None, headers=headers)
        assert reply.status_code in (200, 409), reply.text
        return reply.json() if reply.status_code == 200 else None

    def now(self, number):
        return self.now(self.part_of[number]) if number in self.part_of else number if number in self.names else None

    def some_class(self, pick):
        return list(self.names)[pick % len(self.names)]

    def labels_meant(self, item):
        """Return what may stand: a decision, or else any person's last vote, or else the file's label."""
        decided, votes, filed = None, {}, []
        for said in (it for it in self.said if it.item == item):
            if said.kind == "file":
                filed.append(said.meant)
            elif said.kind == "decision" or (
                said.kind == "bulk" and (decided is not None or votes.keys() - {said.who})
            ):
                decided = said.meant
            else:
                votes[said.who] = said.meant
        return {self.now(it) for it in ([decided] if decided is not None else votes.values() or filed[:1] or [None])}

    def items_with(self, number):
        name = self.names[number]
        return {item for item, label in enumerate(self.log.labels.of_each_item()) if label == name}

    def say(self, items, who, meant, kind):
        step = next(self.steps)
        self.said += [Said(step, self.texts.index(self.texts[item]), who, meant, kind) for item in items]
        return step

    @invariant()
    def it_holds_what_they_meant(self):
        with self.service.turn():
            assert sorted(self.log.classes) == sorted(self.names.values())
            for item, label in enumerate(self.log.labels.of_each_item()):
                assert label in {self.names.get(it) for it in self.labels_meant(self.texts.index(self.texts[item]))}

    @rule(who=PEOPLE)
    def look(self, who):
        if (card := self.call("next", who))["query"]:
            self.screens[who] = card, dict(self.names)

    @precondition(lambda self: self.screens)
    @rule(person=PICK, pick=PICK, says_when=st.booleans())
    def answer_what_is_on_the_screen(self, person, pick, says_when):
        card, names = self.screens.pop(who := list(self.screens)[person % len(self.screens)])
        meant = list(names)[pick % len(names)]
        if self.call("answer", who, query=card["query"], label=names[meant], seen=card["seen"] if says_when else None):
            assert self.now(meant) is not None
            self.say([card["item"]], who, self.now(meant), "vote")
        else:
            assert names != self.names or card["query"] not in self.log.open or self.now(meant) is None or self.undone

    @rule(who=PEOPLE, pick=PICK)
    def look_and_answer(self, who, pick):
        self.look(who)
        if who in self.screens:
            self.answer_what_is_on_the_screen(list(self.screens).index(who), pick, True)

    @rule(who=PEOPLE)
    def undo_an_answer(self, who):
        votes = [it for it in self.said if it.who == who and it.kind == "vote"]
        assert self.call("undo", who, query=None)["undone"] == bool(votes)
        for last in votes[-1:]:
            self.said = [it for it in self.said if (it.item, it.who) != (last.item, who) or it.step < last.step]

    @rule(who=PEOPLE, picks=st.sets(st.integers(0, 5), min_size=1), pick=PICK)
    def label_in_browse_or_review(self, who, picks, pick):
        meant, seen = self.some_class(pick), self.service.workspace.last_entry
        changed = picks if len(picks) == 1 else picks - self.items_with(meant)
        reply = self.call("label", who, items=list(picks), label=self.names[meant], seen=seen, decides=len(picks) == 1)
        assert reply["changed"] == len(changed)
        if changed:
            self.bulks.append((reply["entry"], self.say(changed, who, meant, "bulk" if len(picks) > 1 else "decision")))

    @precondition(lambda self: self.bulks)
    @rule(who=PEOPLE, pick=PICK)
    def undo_any_change_of_labels(self, who, pick):
        entry, step = self.bulks.pop(pick % len(self.bulks))
        assert self.call("revert", who, entry=entry) and not self.call("revert", who, entry=entry)
        for held in (self.said, *(change["removed"] for change in self.changes)):
            held[:] = [it for it in held if it.step != step]

    @rule(who=PEOPLE, is_known=st.booleans(), pick=PICK)
    def add_a_row(self, who, is_known, pick):
        meant, text = self.some_class(pick), self.texts[pick % 6] if is_known else f"text number {len(self.texts)}"
        row = {"text": text, "id": len(self.texts), "label": self.names[meant]}
        if self.call("items", who, rows=[row])["added"]:
            self.service.coach.wait(60)
            self.texts.append(text)
            self.say([len(self.texts) - 1], "", meant, "file")

    @rule(who=PEOPLE, name=NAMES)
    def add_a_class(self, who, name):
        if name not in {*self.names.values(), *(it for change in self.changes for it in change["names"].values())}:
            self.call("classes", who, name=name)
            self.names[next(self.numbers)] = name

    @rule(who=PEOPLE, pick=PICK, to=NAMES)
    def rename_or_merge(self, who, pick, to):
        number, before = self.some_class(pick), dict(self.names)
        body = {"from": before[number], "to": to}
        if before[number] == to:
            return
        other = next((it for it, name in before.items() if name == to), None)
        effect = self.call("classes/rename", who, **body, preview=True)["effect"]
        assert bool(effect) == (other is not None)
        entry, union = self.call("classes/rename", who, **body, effect=effect)["entry"], None
        if other is None:
            self.names[number] = to
        else:
            del self.names[number], self.names[other]
            self.part_of[number] = self.part_of[other] = union = next(self.numbers)
            self.names[union] = to
        self.changes.append({"entry": entry, "names": before, "removed": [], "union": union, "other": other})

    @precondition(lambda self: len(self.names) > 1)
    @rule(who=PEOPLE, pick=PICK)
    def delete(self, who, pick):
        number, before = self.some_class(pick), dict(self.names)
        items = {self.texts.index(self.texts[item]) for item in self.items_with(number)}
        effect = self.call("classes/delete", who, name=before[number], preview=True)["effect"]
        assert effect.startswith(f"{len(items)} document")
        removed = [it for it in self.said if self.now(it.meant) == number or it.item in items]
        entry = self.call("classes/delete", who, name=self.names.pop(number), effect=effect)["entry"]
        self.said = [it for it in self.said if it not in removed]
        self.changes.append({"entry": entry, "names": before, "removed": removed, "union": None})

    @precondition(lambda self: self.changes)
    @rule(who=PEOPLE)
    def undo_the_last_change_of_classes(self, who):
        change, self.undone = self.changes.pop(), True
        if (union := change["union"]) is not None:  # Whoever said the merged class is asked again.
            unclear = [it for it in self.said if it.meant == union and it.kind != "file"]
            afresh = {it.item for it in unclear} & self.items_with(union)
            kept = (it for it in self.said if it not in unclear and it.item not in afresh)
            self.said = [replace(it, meant=change["other"]) if it.meant == union else it for it in kept]
            self.part_of = {part: whole for part, whole in self.part_of.items() if whole != union}
            del self.names[union]
        assert self.call("revert", who, entry=change["entry"])
        self.names |= change["names"]
        self.said = sorted([*self.said, *change["removed"]], key=lambda it: it.step)


TestMeaning = Meaning.TestCase
TestMeaning.settings = settings(max_examples=30, stateful_step_count=40)
