"""The page, in real Chromium."""

import os
import shutil
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from aal.labelling.workspace import Workspace
from tests.helpers import demo, read_csv, write_csv

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
HTML = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script><b>bold</b>"
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def start(browser, serve, tmp_path):
    context, errors = browser.new_context(), []
    context.on("weberror", lambda error: errors.append(error.error))

    def open_page(texts, *arguments, classes="billing,bug,delivery", features="lsa"):
        write_csv(tmp_path / "in.csv", [["text"], *([text] for text in texts)])
        settings = ["logger=none", f"features={features}", *arguments]
        server = serve("label", "in.csv", "--workspace", "w", "--classes", classes, *settings)
        page = context.new_page()
        page.goto(server.url)
        return settled(page), server

    yield open_page
    context.close()
    assert not errors


@pytest.fixture
def stored(tmp_path):
    return lambda: list(Workspace.open(tmp_path / "w").log.answered.values())


def settled(page):
    expect(page.locator("#message-title")).not_to_have_text("Loading…")
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return page


def press(page, key):
    page.keyboard.press(key)
    return settled(page).locator("#text").text_content()


def test_labelling_by_keyboard(start, stored, tmp_path):
    page, _ = start(demo()[0][:40])
    first = page.locator("#text").text_content()
    expect(page.locator("#cut-after")).to_be_visible()
    longer = press(page, "ArrowRight")
    assert longer.startswith(first) and len(longer) > len(first)
    assert press(page, "2") != longer
    assert press(page, "Backspace") == longer
    press(page, "1")
    press(page, "Space")

    page.keyboard.press("+")
    page.keyboard.type("praise 2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="praise 2")).to_be_visible()
    press(settled(page), "4")
    assert [answer.label for answer in stored()] == ["billing", None, "praise 2"]

    page.get_by_text("History").click()
    with page.expect_response("**/api/change"):
        page.locator("#history select").nth(2).select_option("delivery")
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert sorted(row["aal_label"] for row in read_csv(download.value.path()))[-3:] == ["", "delivery", "praise 2"]


def test_the_clock_stops_when_paused_or_hidden_and_counts_once_across_a_reload(start, stored):
    page, _ = start(demo()[0][:10], "budget=300")
    page.clock.install()
    page.reload()
    text = settled(page).locator("#text").text_content()
    page.clock.fast_forward(100_000)
    page.reload()
    assert settled(page).locator("#text").text_content() == text
    page.keyboard.press("Escape")
    expect(page.locator("#text")).to_be_hidden()
    page.clock.fast_forward(1_000_000)
    page.keyboard.press("Escape")
    hide = "hidden => {Object.defineProperty(document, 'hidden', {value: hidden, configurable: true});"
    hide += "document.dispatchEvent(new Event('visibilitychange'))}"
    page.evaluate(hide, True)
    page.clock.fast_forward(1_000_000)
    page.evaluate(hide, False)
    settled(page).clock.fast_forward(200_000)
    press(page, "1")
    assert 300 <= stored()[0].seconds < 390
    expect(page.get_by_text("The time is up")).to_be_visible()


def test_two_tabs_a_double_click_and_a_stopped_server_store_one_answer_each(start, stored, serve):
    page, server = start(demo()[0][:20])
    stale = page.context.new_page()
    stale.goto(server.url)
    settled(stale)
    page.get_by_role("button", name="bug").dblclick(delay=60)
    assert press(stale, "1") == settled(page).locator("#text").text_content()
    expect(stale.get_by_role("alert")).to_contain_text("already has another answer")
    stale.close()

    server.stop(signal.SIGKILL)
    page.keyboard.press("3")
    expect(page.get_by_role("alert")).to_contain_text("Your answer is kept")
    serve("label", "--workspace", "w", port=server.port)
    expect(settled(page).get_by_role("alert")).to_be_hidden()
    assert [answer.label for answer in stored()] == ["bug", "delivery"]


def test_html_is_text_thirty_classes_fit_a_phone_and_the_pool_ends(start, stored, tmp_path):
    (tmp_path / "rules.txt").write_text(HTML)
    classes = ",".join(["<i>a</i>", *(f"class {number}" for number in range(29))])
    page, _ = start([HTML, "هذا النص مكتوب من اليمين"], "--guidelines", "rules.txt", classes=classes)
    page.set_viewport_size({"width": 360, "height": 700})
    directions = {}
    for keys in (["k"], ["/", "2", "7", "Enter"]):
        directions[page.locator("#text").text_content()] = page.evaluate("getComputedStyle(snippet).direction")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        for key in keys:
            press(page, key)
    assert directions == {HTML: "ltr", "هذا النص مكتوب من اليمين": "rtl"}
    assert [answer.label for answer in stored()] == ["class 26", "class 27"]
    expect(page.locator("#guidelines")).to_have_text(HTML)
    expect(page.get_by_text("Nothing is left to ask")).to_be_visible()
    assert (page.title(), page.locator("body img, body b, body script, button i").count()) == ("aal", 0)


def test_a_shared_page_takes_its_token_from_the_address_and_asks_for_a_name(browser, serve, tmp_path):
    server, page = serve("label", "--token", "secret", "logger=none"), browser.new_page()
    page.goto(server.url)
    page.get_by_label("Your name").fill("Zoë")
    page.keyboard.press("Enter")
    press(settled(page), "1")
    expect(page.locator("#name")).to_contain_text("Generated")
    assert "secret" not in page.url
    (question,) = Workspace.open(tmp_path / "outputs/demo-workspace").log.answered.values()
    assert question.annotator == "Zoë"


def test_describing_a_class_while_the_encoder_reads(start, stored, tmp_path, static_encoder):
    texts = demo()[0][:40]
    page, _ = start(texts, f"features.name='{static_encoder(texts)}'", features="pretrained")
    page.get_by_text("Describe the classes").click()
    page.locator("#descriptions").get_by_label("bug").press_sequentially(f"1 crash {HTML[:20]}")
    page.keyboard.press("Enter")
    expect(page.locator("#descriptions")).to_contain_text("Saved")
    assert Workspace.open(tmp_path / "w").log.descriptions == {"bug": f"1 crash {HTML[:20]}"} and not stored()
    expect(page.locator("#encoder")).to_have_text("The encoder has read all 40 documents.", timeout=90_000)


def test_a_search_plots_its_hits_and_says_when_to_stop(start):
    texts, labels = demo(60)
    page, server = start(texts, "goal=find", "goal.label=bug", "goal.recall=0.8")
    expect(page.locator("#standing")).to_contain_text("No “bug” has been found yet")
    expect(page.locator("#reached")).to_be_hidden()
    while not (goal := server.client.get("/api/progress").json()["goal"])["done"]:
        question = server.client.get("/api/next").json()
        server.client.post("/api/answer", json={"query": question["query"], "label": labels[question["item"]]})
    page.reload()
    expect(page.locator("#reached")).to_contain_text("found, with 95% confidence. You can stop.")
    expect(page.locator("#figures")).to_contain_text(f"Not read{goal['counts']['Not read']}")
    assert len(page.locator("#curve polyline").get_attribute("points").split()) == 2 + 2 * goal["counts"]["Found"]
