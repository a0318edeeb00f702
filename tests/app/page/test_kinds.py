"""Questions about tags, mixed rows and photos."""

from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from aal.records import Tags
from tests.browsing import go, pick, press, settled
from tests.helpers import TOPICS, tagged


def faults(page):
    return [violation["id"] for violation in Axe().run(page).response["violations"]]


def test_keys_toggle_tags_and_enter_confirms(start, stored, labels):
    page, _ = start(tagged(20)[0], "--multi-label", classes=",".join(TOPICS))
    for key in "1233":
        press(page, key)
    page.reload()
    settled(page)
    expect(page.locator('#choices [aria-pressed="true"]')).to_have_text(["1ant", "2bee"])
    assert not stored() and not faults(page)
    press(page, "Enter")
    expect(page.locator("#confirm")).to_contain_text("None applies")
    press(page, "Enter")
    press(page, "Space")
    assert [answer.label for answer in stored()] == [Tags.among(["ant", "bee"], TOPICS), Tags.among([], TOPICS), None]

    go(page, "Browse").get_by_role("button", name="ant, bee").click()
    for name in ("ant", "dog", "Save"):
        pick(page, name)
    expect(page.locator("#notice")).to_contain_text("Saved")
    page.locator("#bulk").click()
    for name in ("cat", "Add it to all", "Label them"):
        pick(page, name)
    expect(page.locator("#notice")).to_contain_text("added to 20 documents")
    assert labels()[stored()[0].item] == Tags.among(["bee", "cat", "dog"], TOPICS)


def test_a_row_is_shown_as_named_fields(start, stored):
    rows = [
        ["land", "price", "day", "remark"],
        *(["<b>NL</b>", f"{n}.50", "3/4/2024", "ok" * (n > 8)] for n in range(10)),
    ]
    page, server = start(rows, features=None)
    cells = rows[1 + server.log.open_for(page.evaluate("localStorage['aal:annotator']"))[0].item]
    expect(page.locator("#row dt")).to_have_text(rows[0])
    expect(page.locator("#row dd")).to_have_text([cell or "missing" for cell in cells])
    expect(page.locator("#more")).to_be_hidden()
    assert not faults(page)
    press(page, "2")
    assert [answer.label for answer in stored()] == ["bug"]


def test_a_photo_is_upright_zooms_and_is_browsed_in_a_grid(host, visit, stored, tmp_path, image_model):
    (tmp_path / "shots").mkdir()
    exif = Image.Exif()
    exif[0x0112] = 6
    for number in range(6):
        Image.new("RGB", (80, 40), (40 * number, 0, 0)).save(tmp_path / f"shots/{number}.jpg", exif=exif)
    server = host("label", "shots", "--workspace", "w", "--classes", "a,b", "--token", "t", "logger=none", *image_model)
    page = visit(server.url)
    page.get_by_role("button", name="Cancel").click()
    image = settled(page).locator("#photo img")
    assert image.evaluate("it => [it.naturalWidth, it.naturalHeight]") == [40, 80] and not faults(page)
    before = image.bounding_box()["height"]
    press(page, "ArrowRight")
    assert image.bounding_box()["height"] > 2 * before
    press(page, "1")
    assert image.bounding_box()["height"] == before and [answer.label for answer in stored()] == ["a"]
    tiles = go(page, "Browse").locator("#browse-list img[src]")
    expect(tiles).to_have_count(6)
    assert tiles.nth(0).bounding_box()["y"] == tiles.nth(2).bounding_box()["y"]
    tiles.nth(1).click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_be_visible()


def test_undo_brings_the_ticks_back_enter_saves_a_dialog_and_three_rows_of_tags_fit(start, labels):
    page, _ = start(tagged(20)[0], "--multi-label", classes=",".join([*TOPICS, *(f"feeling_{n}" for n in range(19))]))
    page.set_viewport_size({"width": 1366, "height": 650})
    expect(page.locator("#choices button").last).to_be_in_viewport(ratio=1)
    expect(page.locator("#confirm")).to_be_in_viewport(ratio=1)
    for key in ("q", "w", "Enter", "Backspace"):
        press(page, key)
    expect(page.locator('#choices [aria-pressed="true"]')).to_have_text(["qant", "wbee"])
    press(page, "Enter")
    go(page, "Browse").get_by_role("button", name="ant, bee").click()
    page.get_by_role("searchbox", name="Find a tag").fill("dog")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Saved")
    assert [tags.present for tags in labels() if tags] == [{"ant", "bee", "dog"}]


def test_a_phone_says_that_a_row_goes_on_and_a_search_goes_by_what_is_shown(project, visit):
    rows = [["Sex", *(f"c{n}" for n in range(20))], *([["male", "female"][row % 2], *[row] * 20] for row in range(6))]
    page = settled(visit(project(rows, features=None).url, viewport={"width": 390, "height": 700}))
    expect(page.locator("#below")).to_be_visible()
    page.locator("#row dd").last.scroll_into_view_if_needed()
    expect(page.locator("#below")).to_be_hidden()
    go(page, "Browse").get_by_label("Search").fill('"Sex male"')
    expect(page.locator("#browse-count")).to_have_text("3 rows")
