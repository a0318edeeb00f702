"""A server that is down, hung or behind a proxy."""

import socket
import subprocess
import time

import pytest
from playwright.sync_api import expect

from tests.browsing import give_name, go, pick, press, settled, shown
from tests.helpers import demo

TEXTS = demo(40)[0]
NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{ listen 127.0.0.1:{port}; location /labels/ {{ proxy_pass {upstream}; }} }}
}}
"""


@pytest.fixture
def proxy(program, tmp_path):
    """Return a function that puts nginx before an address, with no header set, and gives the new address."""
    processes = []

    def start(upstream):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (conf := tmp_path / "nginx.conf").write_text(NGINX.format(folder=tmp_path, port=port, upstream=upstream))
        processes.append(subprocess.Popen([program("nginx", "/usr/sbin/nginx"), "-e", "stderr", "-c", conf]))
        while processes[-1].poll() is None and not (tmp_path / "nginx.pid").exists():
            time.sleep(0.02)
        return f"http://127.0.0.1:{port}/labels/"

    yield start
    for process in processes:
        process.terminate()
        process.wait()


def test_behind_nginx_the_advice_is_a_token_and_with_one_pasted_in_it_works(project, host, visit, proxy, stored):
    server = project(TEXTS)
    page = visit(address := proxy(f"http://127.0.0.1:{server.port}/"))
    expect(page.get_by_role("alert")).to_contain_text("start it with --token")
    server.stop()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    host("label", "--workspace", "w", "--token", "secret", port=server.port)
    expect(page.get_by_role("alert")).to_contain_text("needs the token")
    page.goto(f"{address}#token=secret")
    give_name(page, "Zoë")
    press(settled(page), "1")
    assert [(answer.annotator, answer.label) for answer in stored()] == [("Zoë", "billing")]
    assert "secret" not in page.url


def test_what_is_done_while_the_server_is_down_outlives_the_tab_and_arrives_in_order(start, host, stored, labels):
    page, server = start(TEXTS)
    press(page, "1")
    label = go(page, "Browse").locator("#browse-list .label").first
    expect(label).to_have_text("billing")
    server.stop()
    for name in ("bug", "delivery"):
        label.click()
        pick(page, name)
    page.mouse.wheel(0, 2_000)
    expect(page.get_by_role("alert")).to_contain_text("kept in this browser")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    context = page.context
    page.close()

    server = host("label", "--workspace", "w", port=server.port)
    (page := context.new_page()).goto(server.url)
    settled(page)
    (said,) = server.log.labels.said.values()
    assert [statement.label for statement in said] == ["billing", "bug", "delivery"]
    assert labels()[stored()[0].item] == "delivery"


def test_a_slow_save_has_a_sign_a_hung_server_a_message_and_a_stale_tab_stores_nothing(start, stored):
    page, server = start(TEXTS)
    (stale := page.context.new_page()).goto(server.url)
    settled(stale)
    with server.service.workspace.turn():
        page.keyboard.press("2")
        expect(page.get_by_text("Saving…")).to_be_visible()
        expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(settled(page).get_by_role("alert")).to_be_hidden()
    assert press(stale, "1") == shown(page)
    expect(stale.locator("#notice")).to_contain_text("already has another answer")
    assert [answer.label for answer in stored()] == ["bug"]
