"""Browsing, review, classes, the team and files."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import aal
from tests.browsing import downloaded, give_name, go, pick, press, settled, shown
from tests.helpers import demo, read_csv, topical, write_csv

TEXTS, LABELS = demo(150)
BROKEN_WORDS = """() => [...document.querySelectorAll("main bdi")]
.flatMap((name) => [...name.childNodes]).filter((node) => {
    const range = document.createRange();
    range.selectNode(node);
    return node.data && !node.data.includes(" ") && range.getClientRects().length > 1;
}).map((node) => node.data)"""


def test_a_change_keeps_no_hold_on_the_keyboard_and_is_credited_to_its_maker(start, visit, stored, labels):
    page, server = start(TEXTS[:20])
    other = settled(visit(server.url))
    assert shown(other) != shown(page)
    press(page, "1")
    expect(other.get_by_role("button", name="Undo")).to_be_disabled()
    other.get_by_role("button", name="Set your name").click()
    give_name(other, "Ben")
    go(other, "Browse").locator("#browse-list .label").first.click()
    pick(other, "bug")
    expect(other.locator("#browse-list li").first).to_contain_text("decided by Ben")
    expect(other.locator(".history").first).to_contain_text("answered “\u2068billing")
    for key in ("ArrowDown", "ArrowRight", "3", "d"):
        other.keyboard.press(key)
    row = read_csv(downloaded(other, "CSV"))[stored()[0].item]
    assert (row["aal_label"], row["aal_annotator"], labels().count(None)) == ("bug", "Ben", 19)


def test_browsing_searches_labels_many_at_once_with_one_undo_and_keeps_notes(start, labels):
    rows = [[text, f"ticket-{row}", LABELS[row] if row < 3 else ""] for row, text in enumerate(TEXTS[:30])]
    page, _ = start([["text", "ref", "label"], *rows], "--show", "ref")
    before = labels()
    expect(page.locator("#fields")).to_contain_text("ticket-")
    go(page, "Browse").get_by_label("Search").fill("TICKET-1")
    expect(page.locator("#browse-count")).to_have_text("11 documents")
    page.get_by_role("button", name="Label all 11").click()
    page.get_by_role("searchbox", name="Find a class").fill(
        other := next(name for name in ("bug", "billing") if name != LABELS[1])
    )
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("replaces another label on 1 of them")
    page.get_by_role("button", name="Label them").click()
    expect(page.locator("#notice")).to_contain_text("11 documents got")
    assert [labels()[row] for row in (1, *range(10, 20))] == [other] * 11
    page.reload()
    page.locator("#last-labelling").get_by_role("button", name="Undo").click()
    expect(page.locator("#notice")).to_contain_text("Undone")
    assert labels() == before

    page.get_by_label("Search").fill("")
    page.get_by_label("Source").select_option("file")
    expect(page.locator("#browse-count")).to_have_text("3 documents")
    page.get_by_role("button", name="Read it all").first.click()
    assert page.locator(".whole").text_content() in TEXTS[:3]
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Note").nth(2).click()
    page.get_by_label("Your note").fill("Ask about this")
    page.get_by_label("Flag it").check()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Flagged")).to_be_visible()
    page.get_by_label("Only").select_option("flagged")
    expect(page.locator("#browse-count")).to_have_text("1 document")
    expect(page.locator("#browse-list")).to_contain_text("Ask about this")


def test_review_settles_a_disagreement_and_a_mistake_and_the_team_view_counts(start, labels):
    given = [LABELS[0] if LABELS[0] != LABELS[1] else next(iter({"bug", "billing"} - {LABELS[1]})), *LABELS[2:120]]
    rows = [[text, label] for text, label in zip(TEXTS[1:], [*given, *[""] * 30], strict=True)]
    page, server = start([["text", "label"], *rows], "--overlap", "1")
    item = server.answer(lambda _: "bug", "Ana", seconds=4)["item"]
    assert server.answer(lambda _: "billing", "Ben")["item"] == item
    expect(go(page, "Team").get_by_role("row", name="Ana")).to_contain_text("14.0")
    expect(page.locator("#agreement")).to_contain_text("1 open disagreement")

    go(page, "Review").get_by_role("button", name="It is “\u2068bug").click()
    expect(page.locator("#disputed-list")).to_contain_text("decided by guest")
    expect(page.locator("#disputed-count")).to_have_text("No disagreement is open.")
    mistake = page.locator("#suspects-list > li").filter(has_text=TEXTS[1][:100])
    mistake.get_by_role("button", name="Change to").click()
    expect(mistake).to_contain_text("by guest")
    assert (labels()[item], labels()[0]) == ("bug", LABELS[1])


def test_classes_are_renamed_merged_and_deleted_and_each_is_undone(start, labels):
    page, _ = start([["text", "label"], *zip(TEXTS[:12], LABELS, strict=False)])
    last = go(page, "Classes").locator("#last-change")
    page.get_by_role("button", name="Rename bug").click()
    page.get_by_role("textbox", name="New name").fill("fault")
    page.keyboard.press("Enter")
    expect(last).to_contain_text("renamed")
    page.get_by_role("button", name="Merge billing").click()
    pick(page, "fault")
    pick(page, "Merge")
    expect(last).to_contain_text("merged")
    page.get_by_role("button", name="Delete delivery").click()
    pick(page, "Delete")
    expect(last).to_contain_text("deleted")
    assert labels() == [None if label == "delivery" else "fault" for label in LABELS[:12]]
    for change in ("deleted", "merged", "renamed"):
        expect(last).to_contain_text(change)
        last.get_by_role("button", name="Undo").click()
    expect(last).to_be_hidden()
    assert labels() == LABELS[:12]


def test_rows_are_added_from_a_file_and_the_votes_and_the_model_are_downloaded(start, tmp_path):
    page, _ = start(TEXTS[:10])
    press(page, "1")
    write_csv(tmp_path / "more.csv", [["text"], *([text] for text in TEXTS[5:30])])
    go(page, "Files").get_by_label("A file with the same columns").set_input_files(tmp_path / "more.csv")
    expect(page.locator("#added")).to_contain_text("Added 20 rows, which makes 30. Already there: 5.")
    assert [vote["label"] for vote in read_csv(downloaded(page, "Votes"))] == ["billing"]
    assert aal.load_model(downloaded(page, "Model")).classes == ["billing", "bug", "delivery"]


@pytest.mark.parametrize("count, width, scheme", [(2, 1280, "light"), (77, 360, "dark")])
def test_every_view_is_accessible_fits_and_breaks_no_word(project, visit, count, width, scheme):
    classes = [f"balance_not_updated_{number}_internationally" for number in range(count)]
    rows = [[text, classes[row % 2] if row < 20 else ""] for row, text in enumerate(TEXTS[:40])]
    server = project([["text", "label"], *rows], "--overlap", "1", classes=",".join(classes))
    for name, label in zip(("Ana", "Ben"), classes, strict=False):
        server.answer(lambda _, label=label: label, name)
    page = settled(visit(server.url, viewport={"width": width, "height": 720}, color_scheme=scheme))
    ready = {"Label": "#text", "Review": "#disputed-list li", "Classes": "#class-list li", "Team": "#people td"}

    def assert_sound():
        assert not (found := Axe().run(page)).violations_count, found.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not page.evaluate(BROKEN_WORDS)

    for view, selector in (ready | {"Files": "#upload", "Browse": "#browse-list[aria-busy=false]"}).items():
        expect(go(page, view).locator(selector).first).to_be_visible()
        assert_sound()
    page.locator("#browse-list .label").first.click()
    assert_sound()


def test_a_dialog_tells_what_is_true_now_and_a_rename_keeps_its_key(start):
    page, server = start(TEXTS[:12])
    go(page, "Classes").get_by_role("button", name="Delete bug").wait_for()
    server.label(list(range(6)), "bug", "ben"), server.post("classes", "ben", name="money")
    page.get_by_role("button", name="Delete bug").click()
    expect(page.get_by_role("dialog")).to_contain_text("6 documents will lose")
    server.label([7], "bug", "ben")
    pick(page, "Delete")
    expect(page.locator("#notice")).to_contain_text("nothing was done")
    server.post("classes", "ben", name="fees")
    page.get_by_role("button", name="Rename billing").click()
    page.get_by_role("textbox", name="New name").fill("fees")
    page.keyboard.press("Enter")
    pick(page, "Merge")
    expect(page.locator("#last-change")).to_contain_text("merged")
    expect(go(page, "Label").locator("#choices button")).to_have_count(4)
    server.rename("delivery", "post")
    page.reload()
    expect(settled(page).locator("#choices button").nth(1)).to_have_text("3post")


def test_a_bulk_change_can_be_undone_after_more_answers_and_a_double_click_undoes_one(start, labels):
    page, _ = start(TEXTS[:12])
    for name in ("bug", "billing"):
        go(page, "Browse").get_by_role("button", name="Label all 12").click()
        pick(page, name)
        page.get_by_role("button", name="Label them").dblclick(delay=50)
        expect(page.locator("#notice")).to_contain_text(f"12 documents got “\u2068{name}")
    page.locator("#browse-list .label").first.click()
    pick(page, "delivery")
    undo = page.locator("#last-labelling").get_by_role("button", name="Undo")
    expect(undo).to_have_count(3)
    undo.nth(1).dblclick(delay=150)
    expect(undo).to_have_count(2)
    assert sorted(labels()) == [*["bug"] * 11, "delivery"]


def test_clearing_one_persons_labels_in_browse_keeps_a_decision(start, labels):
    page, server = start(TEXTS[:12])
    items = [server.answer(lambda _: "bug", "gus")["item"] for _ in range(3)]
    server.label(items[:1], "billing", "lead")
    go(page, "Browse").get_by_label("Annotator").select_option("gus")
    page.get_by_role("button", name="Label all 3").click()
    pick(page, "No label")
    expect(page.get_by_role("dialog")).to_contain_text("On 2 of them the label is theirs alone")
    pick(page, "Take them back")
    expect(page.locator("#notice")).to_contain_text("taken back")
    assert list(filter(None, labels())) == ["billing"]


def test_a_theme_becomes_a_class_and_like_rows_are_labelled_together(start, stored):
    page, server = start([" ".join(sorted(text.split())[:7]) for text in topical(200)[0]], "goal=share", classes="x,y")
    expect(page.locator("#shares circle")).to_have_count(2)
    go(page, "Browse").get_by_text("Themes", exact=True).click()
    page.get_by_role("button", name="Make it a class").first.click()
    page.locator("#dialog input").fill("insects")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("with 3 documents")
    page.get_by_role("link", name="Show them").first.click()
    expect(page.locator("#browse-list .label").nth(2)).to_have_text("insects")
    page.locator("#browse-list").get_by_text("Why this class").nth(3).click()
    expect(page.locator(".similar")).to_have_count(3)
    page.get_by_role("link", name="More like this").nth(3).click()
    expect(page.locator("#bulk")).to_have_text("Label all 21…")
    page.get_by_role("button", name="Show all").click()
    expect(page.locator("#bulk")).to_have_text("Label all 200…")
    assert server.log.labels.counts() == [0, 0, 3] and server.log.descriptions["insects"]
