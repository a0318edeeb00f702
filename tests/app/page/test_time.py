"""The clock, and a study's end."""

from playwright.sync_api import expect

from tests.browsing import give_name, go, press, settled, shown
from tests.helpers import demo, write_csv

TEXTS, LABELS = demo(300)
HIDE = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def with_clock(page):
    page.clock.install()
    page.reload()
    return settled(page)


def test_the_clock_runs_only_while_the_question_is_in_view_and_counts_once_across_a_reload(start, stored):
    page = with_clock(start(TEXTS[:10])[0])
    text = shown(page)
    page.clock.fast_forward(100_000)
    page.reload()
    assert shown(settled(page)) == text
    page.keyboard.press("Escape")
    page.reload()
    expect(settled(page).get_by_text("Paused")).to_be_visible()
    expect(page.locator("#text")).to_be_hidden()
    page.clock.fast_forward(1_000_000)
    page.keyboard.press("Escape")
    page.evaluate(HIDE, True)
    page.clock.fast_forward(1_000_000)
    page.evaluate(HIDE, False)
    go(settled(page), "Browse").clock.fast_forward(1_000_000)
    go(page, "Label").get_by_role("button", name="Set your name").click()
    page.clock.fast_forward(1_000_000)
    with page.expect_response("**/api/next"):
        page.keyboard.press("Escape")
    settled(page).clock.fast_forward(200_000)
    press(page, "1")
    assert 300 <= stored()[0].seconds < 390


def test_when_the_time_is_up_nothing_is_undone_unseen_and_carrying_on_lasts(start, stored):
    page = with_clock(start(TEXTS[:10], "budget=60")[0])
    page.clock.fast_forward(70_000)
    press(page, "1")
    expect(page.locator("#message")).to_contain_text("The time is up")
    expect(page.locator("#message")).to_contain_text("9 rows are still unlabelled")
    press(page, "Backspace")
    assert len(stored()) == 1
    page.get_by_role("button", name="Carry on").click()
    page.clock.fast_forward(120_000)
    page.reload()
    expect(settled(page).locator("#text")).to_be_visible()
    expect(page.locator("#time")).to_contain_text("2:")
    expect(page.locator("#time")).to_contain_text("over")


def test_a_study_counts_the_time_before_an_undo_and_ends_whole_after_a_change_of_name(
    host, visit, stored, tmp_path, caplog
):
    write_csv(tmp_path / "in.csv", [["text", "label"], *zip(TEXTS, LABELS, strict=True)])
    server = host("study", "in.csv", "--workspace", "w", "--per-class", "1", "--sizes", "10")
    page = with_clock(visit(server.url))
    expect(page.get_by_role("link", name="Browse")).to_be_hidden()
    page.clock.fast_forward(8_500)
    for key in ("1", "Backspace", "2"):
        press(page, key)
    assert 8.5 < stored()[0].seconds < 60
    page.get_by_role("button", name="Set your name").click()
    give_name(page, "Ana")
    page.reload()
    for _ in range(5):
        press(settled(page), "1")
    expect(page.get_by_text("The study is finished")).to_be_visible()
    assert [answer.annotator for answer in stored()] == ["Ana"] * 6 and "After 6 of 6 questions" in caplog.text
