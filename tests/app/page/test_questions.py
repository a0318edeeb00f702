"""The question screen."""

from playwright.sync_api import expect

from aal.storage.workspace import Workspace
from tests.browsing import downloaded, go, pick, press, settled, shown
from tests.helpers import buried, demo, read_csv

HTML = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script><b>bold</b>"
TEXTS, LABELS = demo(60)


def test_labelling_by_keyboard(start, stored, tmp_path):
    page, _ = start(demo()[0][:40])
    first = page.locator("#text").text_content()
    expect(page.locator("#cut-after")).to_be_visible()
    longer = press(page, "ArrowRight")
    assert all(run in longer for run in first.split(" […] ")) and len(longer) > len(first)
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

    go(page, "Browse").locator("#browse-list .label").nth(2).click()
    pick(page, "delivery")
    expect(page.locator("#notice")).to_contain_text("Saved")
    exported = read_csv(downloaded(page, "CSV"))
    assert sorted(row["aal_label"] for row in exported)[-3:] == ["", "delivery", "praise 2"]


def test_a_key_pressed_twice_a_held_enter_and_a_double_click_give_one_answer_each(start, stored):
    page, _ = start(TEXTS[:20])
    # The second press comes as soon as the next question is there, however fast the server was.
    page.evaluate("""() => new MutationObserver((_, observer) => {
        observer.disconnect();
        setTimeout(() => document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "2", bubbles: true})));
    }).observe(document.getElementById("text"), {childList: true})""")
    press(page, "2")
    page.get_by_role("button", name="delivery").focus()
    for _ in range(3):
        page.keyboard.down("Enter")
        settled(page)
    page.keyboard.up("Enter")
    page.get_by_role("button", name="billing").dblclick(delay=300)
    settled(page)
    assert [answer.label for answer in stored()] == ["bug", "delivery", "billing"]


def test_a_class_named_after_a_key_has_that_key_and_keys_outlast_a_deletion(start, stored):
    page, server = start(TEXTS[:20], classes="0,1,2,other,spam")
    for key in "102w":
        press(page, key)
    server.post("classes/delete", name="other")
    for key in "1qw":
        press(page, key)
    assert [answer.label for answer in stored()] == ["1", "0", "2", "spam", "1", "spam"]


def test_letter_keys_go_by_position_on_a_hebrew_layout(start, stored):
    page, _ = start(TEXTS[:20], classes=",".join(f"class {name}" for name in "abcdefghijkl"))
    for key, code in (("/", "KeyQ"), ("ק", "KeyE")):
        page.dispatch_event("body", "keydown", {"key": key, "code": code})
        settled(page)
    assert [answer.label for answer in stored()] == ["class a", "class c"]


def test_many_classes_have_suggestions_and_a_search_and_checks_have_no_suggestion(start, stored):
    classes = [f"{one}_{other}" for one in ("card", "transfer", "cash") for other in "abcdefghij"]
    page, server = start(TEXTS, "--check-share", "0.5", classes=",".join(["billing", "bug", "delivery", *classes]))
    for _ in range(6):
        server.answer(LABELS.__getitem__)
    offered = {}
    for _ in range(2):
        page.keyboard.type("fer b")
        expect(page.locator("#choices button:visible")).to_have_count(1)
        press(page, "Enter")
        (question,) = server.log.open_for(page.evaluate("localStorage['aal:annotator']"))
        offered[question.purpose] = page.locator("#suggestions button").count()
    assert offered == {"check": 0, "chosen": 5}

    page.keyboard.type("cash")
    press(page, "ArrowDown")
    press(page, "Enter")
    page.keyboard.type("card")
    page.locator("#choices").get_by_role("button", name="card_j").click()
    expect(settled(page).locator("#choices button:visible")).to_have_count(33)
    if not page.locator("#suggestions button").count():
        press(page, "Space")
    second = page.locator("#suggestions button").nth(1).get_attribute("value")
    press(page, "2")
    given = [answer.label for answer in stored()[6:] if answer.label]
    assert given == ["transfer_b", "transfer_b", "cash_b", "card_j", second]


def test_reading_keeps_its_place_its_selection_and_each_paragraphs_direction(start):
    texts = [f"Number {n}.\nשלום עולם\n" + "\n".join(f"line {n} {line}" for line in range(200)) for n in range(5)]
    page, _ = start(texts, "strategy.sizes=[100]", "strategy.whole=false", "--check-share=0")
    sides = page.evaluate("""() => ["Number", "שלום"].map((word) => {
        const range = document.createRange(), node = document.getElementById("text").lastChild;
        range.setStart(node, node.data.indexOf(word));
        range.setEnd(node, node.data.indexOf(word) + 1);
        return range.getBoundingClientRect().left > document.getElementById("snippet").clientWidth / 2;
    })""")
    assert sides == [False, True]

    before = shown(page)
    press(page, "ArrowRight")
    read, window = page.locator(".read").bounding_box(), page.locator("#snippet").bounding_box()
    assert page.locator(".read").text_content() == before
    assert window["y"] < read["y"] + read["height"] < window["y"] + window["height"] / 2

    page.evaluate("getSelection().selectAllChildren(document.querySelector('.read'))")
    with page.expect_response("**/api/progress"):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    assert settled(page).evaluate("getSelection().toString()") == before


def test_space_after_a_dialog_means_cant_tell_and_the_last_screen_offers_the_rest(start, stored, labels):
    page, _ = start([["weight", "serial"], ["", "123456789012"], ["2.5", "7"]], features=None)
    page.get_by_role("button", name="New class").click()
    page.keyboard.press("Escape")
    seen = {shown(settled(page)), press(page, "Space")}
    assert seen == {"weight: (missing)\nserial: 123456789012", "weight: 2.5\nserial: 7"}
    press(page, "1")
    assert [answer.label for answer in stored()] == [None, "billing"]
    expect(page.locator("#message")).to_contain_text("1 row is still unlabelled")
    page.get_by_role("link", name="Label them yourself").click()
    page.get_by_role("button", name="Label it").click()
    pick(page, "bug")
    expect(page.locator("#notice")).to_contain_text("Saved")
    assert sorted(labels()) == ["billing", "bug"]


def test_html_is_text_thirty_classes_fit_a_phone_and_the_pool_ends(start, stored, tmp_path):
    (tmp_path / "rules.txt").write_text(HTML)
    classes = ",".join(["<i>a</i>", *(f"class {number}" for number in range(29))])
    page, _ = start([HTML, "هذا النص مكتوب من اليمين"], "--guidelines", "rules.txt", classes=classes)
    page.set_viewport_size({"width": 360, "height": 700})
    texts = set()
    for keys in (["/", "2", "6", "Enter"], ["/", "2", "7", "Enter"]):
        texts.add(shown(page))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        for key in keys:
            press(page, key)
    assert texts == {HTML, "هذا النص مكتوب من اليمين"}
    assert [answer.label for answer in stored()] == ["class 26", "class 27"]
    expect(page.locator("#guidelines")).to_have_text(HTML)
    expect(page.get_by_text("Nothing is left to ask")).to_be_visible()
    expect(go(page, "Browse").get_by_text(HTML).last).to_be_visible()
    expect(go(page, "Classes").locator("#class-list")).to_contain_text("<i>a</i>")
    assert (page.title(), page.locator("body img, body b, body script, button i, strong i").count()) == ("aal", 0)


def test_describing_a_class_while_the_encoder_reads(start, stored, tmp_path, static_encoder):
    texts = demo()[0][:40]
    page, _ = start(texts, f"features.name='{static_encoder(texts)}'", features="pretrained")
    go(page, "Classes").get_by_label("Description of bug").press_sequentially(f"1 crash {HTML[:20]}")
    page.keyboard.press("Enter")
    expect(page.locator("#class-list")).to_contain_text("Saved")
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


def test_a_passage_marks_what_it_leaves_out_and_opens_up_to_the_whole(start):
    texts, labels, deciding = buried(120)
    rows = [["text", "label"], *zip(texts, [*labels[:60], *[""] * 60], strict=True)]
    page, server = start(rows, "strategy.sizes=[16]", "strategy.whole=false", classes="up,down")
    passage, (item,) = shown(page), [question.item for question in server.log.open.values()]
    expect(page.locator("#extent")).to_have_text("Chosen passage: 16 words")
    assert deciding[item] in passage and ("[…]" in passage or passage in texts[item])
    assert page.locator("#cut-after").is_visible() != texts[item].endswith(passage[-20:])
    assert deciding[item] in press(page, "ArrowRight")
    press(page, "ArrowRight")
    assert press(page, "ArrowRight") == texts[item]
