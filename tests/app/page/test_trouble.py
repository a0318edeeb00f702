"""A server that is down, hung or behind a proxy."""

import socket
import ssl
import subprocess
import time

import httpx
import pytest
from playwright.sync_api import expect

from tests.browsing import downloaded, give_name, go, pick, press, settled, shown
from tests.helpers import demo, read_csv, write_csv

TEXTS = demo(40)[0]
NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{ listen 127.0.0.1:{port} {tls}; location /labels/ {{ proxy_pass {upstream}; }} }}
}}
"""


@pytest.fixture
def proxy(program, tmp_path):
    """Return a function that puts nginx before an address, with no header set, and gives the new address."""
    processes = []

    def start(upstream, tls=""):
        if tls:
            made = f"req -x509 -newkey rsa:2048 -nodes -keyout {tls} -out {tls} -subj /CN=aal"
            words = [program("openssl"), *made.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
            subprocess.run(words, check=True, capture_output=True)
            tls = f"ssl; ssl_certificate {tls}; ssl_certificate_key {tls}"
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (conf := tmp_path / "nginx.conf").write_text(
            NGINX.format(folder=tmp_path, port=port, upstream=upstream, tls=tls)
        )
        processes.append(subprocess.Popen([program("nginx", "/usr/sbin/nginx"), "-e", "stderr", "-c", conf]))
        while processes[-1].poll() is None and not (tmp_path / "nginx.pid").exists():
            time.sleep(0.02)
        return f"http{'s' * bool(tls)}://127.0.0.1:{port}/labels/"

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


def test_a_shared_server_works_behind_tls_and_only_with_its_token(project, visit, proxy, stored, tmp_path):
    server = project(TEXTS, "--host", "0.0.0.0")
    address = proxy(f"http://127.0.0.1:{server.port}/", tls=tmp_path / "tls.pem")
    trust, token = ssl.create_default_context(cafile=tmp_path / "tls.pem"), (tmp_path / "w/token").read_text()
    with httpx.Client(base_url=address, verify=trust, trust_env=False) as client:
        offers = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": f"Bearer {token}"}]
        assert [client.get("api/export", headers=offer).status_code for offer in offers] == [401, 401, 200]
    give_name(page := visit(f"{address}#token={token}", ignore_https_errors=True), "Ana")
    press(settled(page), "2")
    assert read_csv(downloaded(page, "CSV"))[stored()[0].item]["aal_annotator"] == "Ana"


def test_the_browser_gets_the_token_by_way_of_a_private_file(serve, visit, tmp_path, monkeypatch):
    (browser := tmp_path / "browser").write_text(
        f'#!/bin/sh\necho "$1" > {tmp_path}/part; mv {tmp_path}/part {tmp_path}/opened'
    )
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    write_csv(tmp_path / "in.csv", [["text"], *zip(TEXTS)])
    serve("label", "in.csv", "--workspace", "w", "--classes", "a,b", "features=lsa", flags=())
    while not (tmp_path / "opened").exists():
        time.sleep(0.02)
    address = (tmp_path / "opened").read_text().strip()
    assert address == (tmp_path / "w/open.html").as_uri() and not (tmp_path / "w/open.html").stat().st_mode & 0o077
    expect(visit(address).locator("#text")).not_to_be_empty()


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
