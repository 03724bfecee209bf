"""Starting the app behind a proxy, or at an address that cannot be used."""

import http.client
import socket

import gradio as gr
import pytest

from reviewer import ReviewerError
from reviewer.ui import gradio_adapter
from reviewer_models.endpoints import Endpoint, Request
from reviewer_models.openai_client import Chat
from tests.scripted import ScriptedServer
from tests.support import free_port


class Proxy(ScriptedServer):
    """It forwards nothing. It answers members itself, refuses the rest, and counts every connection."""

    connections = 0

    def verify_request(self, *request):
        self.connections += 1
        return True


@pytest.fixture
def proxy(monkeypatch):
    with Proxy() as server:
        for name in ("no_proxy", "NO_PROXY", "http_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
        yield server


def ask(url):
    chat = Chat(Endpoint(base_url=url, model="one", retries=0), None)
    try:
        return chat.ask(Request(["Hello"], None)).text
    finally:
        chat.close()


def status_at(port):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        connection.request("GET", "/")
        return connection.getresponse().status
    finally:
        connection.close()


def test_behind_a_proxy_the_app_starts_and_only_remote_members_use_the_proxy(job, proxy, provider):
    proxy.script["one"], provider.script["one"] = "through the proxy", "directly"
    job.usual().project.launch(port=(port := free_port()))
    assert status_at(port) == 200
    for host in ("127.0.0.1", "localhost", "0.0.0.0"):
        assert ask(provider.url.replace("127.0.0.1", host)) == "directly"
    assert proxy.connections == 0
    assert ask("http://member.invalid/v1") == "through the proxy"


def test_the_app_starts_with_a_socks_proxy_that_it_has_no_library_for(project, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_port}")
    project.launch(port=(port := free_port()))
    assert (status_at(port), proxy.connections) == (200, 0)


def test_a_port_that_is_taken_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ReviewerError, match=f"Port {port} is in use"):
            project.launch(port=port)


def test_an_address_of_no_interface_here_is_not_blamed_on_the_port(project):
    project.add_user("lead")
    with pytest.raises(ReviewerError, match=r"cannot listen on 192\.0\.2\.1: .*Give `host`"):
        project.launch(host="192.0.2.1", port=free_port())  # reserved for documentation, and only bound to


def test_another_failure_at_launch_is_not_blamed_on_the_port(project, monkeypatch, tmp_path):
    monkeypatch.setattr(gr.Blocks, "launch", lambda *_, **__: (tmp_path / "index.html").read_text())
    with pytest.raises(ReviewerError, match=r"could not start: .*No such file.*index\.html"):
        project.launch(port=free_port())


def test_the_app_starts_with_a_gradio_that_lacks_the_settings_that_tune_it(project, monkeypatch):
    monkeypatch.setitem(gradio_adapter._LAUNCH_TUNING, "a_setting_of_an_earlier_release", False)
    monkeypatch.setitem(gradio_adapter._QUEUE_TUNING, "a_pause_of_an_earlier_release", 1)
    project.launch(port=(port := free_port()))
    assert status_at(port) == 200
