from pathlib import Path

from playwright.sync_api import expect

from tests.app.test_screening import review  # noqa: F401
from tests.browsing import go, press, settled


def test_papers_are_screened_with_highlights_reasons_and_merges(review, visit):  # noqa: F811
    server = review("--highlight", "-parish*,northern towns,own")
    page = settled(visit(server.url))
    expect(page.locator("#paper-title mark")).to_have_text(["northern towns"])
    expect(page.locator("#text mark.against")).to_have_text(["parishes"])
    assert page.locator("#text").text_content().startswith("We counted")
    expect(page.locator("#citation")).to_contain_text("Northern Notes · 202")

    go(page, "Review").get_by_role("button", name="One paper").click()
    expect(page.locator("#pairs-count")).to_have_text("No pair is in doubt.")
    go(page, "Label").keyboard.press("r")
    page.get_by_role("textbox", name="Reason").fill("<b>Too far</b>")
    page.keyboard.press("Enter")
    expect(page.locator("#undo")).to_be_enabled()
    assert settled(page).locator("#citation a").get_attribute("href").startswith("https://doi.org/10.5555/n.")
    page.keyboard.press("r")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("1")
    expect(page.locator("#labels")).to_contain_text("exclude2")
    press(settled(page), "1")

    page.get_by_text("Highlight", exact=True).click()
    page.locator("#highlight").fill("counted, (")
    page.keyboard.press("Enter")
    expect(page.locator("#snippet mark")).to_have_text(["counted"])
    expect(go(page, "Files").locator("#prisma")).to_contain_text("Excluded for “<b>Too far</b>”2")
    page.locator("#only").select_option("include")
    with page.expect_download() as download:
        page.get_by_role("button", name="RIS").click()
    assert Path(download.value.path()).read_text().count("TY  - ") == 1
