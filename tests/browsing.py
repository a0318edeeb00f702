"""Steps that the browser tests share."""

from playwright.sync_api import expect


def settled(page):
    page.wait_for_function(
        """() => document.getElementById("label-view").ariaBusy === "false"
        && document.getElementById("message-title").textContent !== "Loading…" """,
        polling=20,
    )
    return page


def press(page, key):
    page.keyboard.press(key)
    return shown(settled(page))


def shown(page):
    return page.locator("#text").text_content()


def go(page, view):
    page.get_by_role("link", name=view, exact=True).click()
    expect(page.locator(f"#{view.lower()}-view")).to_be_visible()
    return settled(page) if view == "Label" else page


def pick(page, name):
    page.get_by_role("dialog").get_by_role("button", name=name, exact=True).click()


def give_name(page, name):
    page.get_by_role("textbox", name="Your name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#who")).to_have_text(name)
    expect(page.locator("#saving")).to_be_hidden()


def downloaded(page, name):
    with page.expect_download() as download:
        go(page, "Files").get_by_role("button", name=name, exact=True).click()
    return download.value.path()
