"""Who gets in, and what a request can make the server do."""

import http.client
import socket
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from harness import user, web
from harness.needs import need_if_possible, need_root
from harness.paths import GPUTOP
from harness.run import run, wait_for

ROUTES = ["/", "/metrics", "/api/session", "/api/events", "/api/capture"]
# Prints the status of each path, and keeps each connection open until the end.
GUEST = """
import http.client, sys
held = []
for path in sys.argv[2:]:
    held.append(http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=120))
    held[-1].request("GET", path)
    held.append(held[-1].getresponse())
    print(held[-1].status)
"""


def statuses_as(uid, server, paths):
    need_root()
    output = run("setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups",
                 "/usr/bin/python3", "-I", "-c", GUEST, server.port, *paths, cwd="/").stdout
    return [int(line) for line in output.split()]


def listening_addresses(port):
    rows = [line.split() for name in ("tcp", "tcp6") if Path("/proc/net", name).exists()
            for line in Path("/proc/net", name).read_text().splitlines()[1:]]
    return {row[1].split(":")[0] for row in rows
            if row[3] == "0A" and row[1].endswith(f":{port:04X}")}


def test_by_default_it_listens_on_loopback_alone(viewer):
    addresses = listening_addresses(viewer.port)
    assert "0100007F" in addresses and addresses <= {"0100007F", "0" * 24 + "01000000"}


def test_the_same_user_needs_no_token_even_through_a_tunnel(viewer):
    assert viewer.request("/api/session").status == 200
    assert viewer.request("/api/session", Host="localhost:8000",
                          Origin="http://localhost:8000").status == 200


@pytest.mark.parametrize("address", ["::1", "::ffff:127.0.0.1"])
def test_the_same_user_is_known_over_ipv6(viewer, address):
    need_if_possible(len(listening_addresses(viewer.port)) == 2, "IPv6 on loopback")
    with closing(http.client.HTTPConnection(address, viewer.port, timeout=120)) as connection:
        connection.request("GET", "/", headers={"Host": "localhost"})
        assert connection.getresponse().status == 200


def test_another_user_needs_the_token(viewer):
    paths = [f"{route}?token={token}" for token in ("", "0" * 32, viewer.token) for route in ROUTES]
    assert statuses_as(user.NOBODY, viewer, paths) == [401] * 10 + [200] * 5


def test_root_is_another_user_too(scene):
    need_root()
    with user.home() as home:
        launch = (*home.as_user(), home.installed(GPUTOP))
        with web.serve(home.bring(scene), view=True, launch=launch) as server:
            assert server.request("/").status == 401
            assert statuses_as(user.NOBODY, server, ["/"]) == [200]


def test_under_sudo_the_invoking_user_gets_in(scene, monkeypatch):
    need_root()
    monkeypatch.setenv("SUDO_UID", str(user.NOBODY))
    with web.serve(scene, view=True) as server:
        assert statuses_as(user.NOBODY, server, ["/"]) == [200]
        assert statuses_as(user.NOBODY - 1, server, ["/"]) == [401]


def test_any_other_address_needs_the_token_from_everyone(scene):
    Path("token").write_text("a-token-that-never-changes\n")
    with web.serve("--listen", "0.0.0.0", "--token-file", "token", scene, view=True) as server:
        assert f"open http://{socket.gethostname()}:{server.port}/?token=a-token" in server.printed
        assert [server.request(route).status for route in ROUTES] == [401] * len(ROUTES)
        assert server.request("/metrics", Authorization=f"Bearer {server.token}").status == 200


def test_tokens_differ(viewer, scene):
    with web.serve(scene, view=True) as other:
        assert len(other.token) == 32 and other.token != viewer.token


@pytest.mark.parametrize("headers", [
    {"Host": "other.example"}, {"Origin": "http://other.example"}, {"Origin": "null"},
    {"Origin": "http://127.0.0.1:1"}, {"Sec_Fetch_Site": "cross-site"},
    {"Sec_Fetch_Site": "same-site"},
])
def test_other_sites_are_refused_even_with_the_token(viewer, headers):
    for method, path in (("GET", "/api/session?"), ("POST", "/api/experiments?stream=1&")):
        assert viewer.request(f"{path}token={viewer.token}", method, **headers).status == 403


def test_controls_take_post_only_and_the_rest_get_only(viewer):
    for method, path, allowed in [("GET", "/api/experiments?stream=1&scissor=1", "POST"),
                                  ("HEAD", "/api/counter-set?stream=1&set=", "POST"),
                                  ("OPTIONS", "/api/experiments", "POST"),
                                  ("POST", "/api/session", "GET, HEAD"), ("PUT", "/", "GET, HEAD")]:
        reply = viewer.request(path, method)
        assert (reply.status, reply.headers["Allow"]) == (405, allowed)


def test_no_request_names_a_file(viewer, scene):
    for path in (str(scene), f"/../..{scene}", f"/api/%2e%2e/%2e%2e{scene}", "/base.gputop"):
        assert viewer.request(path).status == 404
    assert viewer.request(f"/api/capture?path={scene}").status == 400


def test_answers_cannot_be_framed_sniffed_or_shared(viewer):
    for path in ("/", "/api/session", "/absent"):
        headers = viewer.request(path).headers
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
        assert "Access-Control-Allow-Origin" not in headers


def status_or_reset(viewer, *request, **headers):
    """The server hangs up on what it refuses, and that can overtake its answer."""
    try:
        return viewer.request(*request, **headers).status
    except ConnectionError:
        return None


def test_large_requests_are_refused(viewer):
    assert viewer.request("/api/experiments", "POST", Content_Length="1000000000").status == 413
    assert viewer.request("/api/experiments", "POST", Transfer_Encoding="chunked").status == 413
    assert status_or_reset(viewer, "/", Padding="x" * 40000) in (431, None)
    assert status_or_reset(viewer, "/?" + "x" * 40000) in (414, None)
    assert viewer.request("/", Padding="x" * 8000).status == 200


def test_clients_are_limited_and_their_places_come_back(scene):
    with web.serve("--listen", "127.0.0.1", scene, view=True) as server:
        with ExitStack() as clients:
            for _ in range(192):
                connection = clients.enter_context(closing(server.connect()))
                connection.request("GET", "/api/events")
                assert clients.enter_context(connection.getresponse()).status == 200
            assert status_or_reset(server, "/") in (503, None)
        wait_for(lambda: status_or_reset(server, "/") == 200, "a free place")


def test_other_users_cannot_take_every_place(scene):
    with web.serve(scene, view=True) as server:
        statuses = statuses_as(user.NOBODY, server, [f"/api/events?token={server.token}"] * 65)
        assert statuses == [200] * 64 + [503]
        assert server.request("/").status == 200
