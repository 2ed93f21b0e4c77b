"""Releases are listed on, and installed from, a private index that wants a password."""

import base64
import http.server
import json
import threading
import zipfile
from pathlib import Path

import pytest
from packaging.version import Version

from epgate.builds.index import releases
from epgate.builds.uv import run_uv
from epgate.common.errors import BuildError

WHEELS = {f"tiny-{version}-py3-none-any.whl": version == "1.2" for version in ("1.0", "1.1", "1.2")}
"""With whether each is yanked."""


class PrivateIndex(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != f"Basic {base64.b64encode(b'ci:p@ss').decode()}":
            return self.send_error(401)
        if self.path == "/json/tiny/":
            files = [{"filename": n, "url": f"/{n}", "hashes": {}, "yanked": y and "bad"} for n, y in WHEELS.items()]
            kind, page = "application/vnd.pypi.simple.v1+json", json.dumps({"files": files})
        elif self.path == "/html/tiny/":
            links = (f'<a href="/{name}" {"data-yanked=bad" * yanked}>{name}</a>' for name, yanked in WHEELS.items())
            kind, page = "text/html", "\n".join(links)
        else:
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        return self.wfile.write(page.encode())


@pytest.fixture
def host(monkeypatch):
    Path("netrc").touch()
    for name, value in {"NETRC": Path("netrc").absolute(), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, str(value))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), PrivateIndex) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def write_wheel(version):
    with zipfile.ZipFile(f"tiny-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"tiny-{version}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n")
        wheel.writestr(f"tiny-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        wheel.writestr(f"tiny-{version}.dist-info/RECORD", "")


@pytest.mark.parametrize(
    ("index", "credentials"),
    [
        ("http://{}/html", "netrc"),
        ("corp=http://{}/json/", "netrc"),
        ("my-corp=http://{}/html", "variables"),
        ("http://ci:p%40ss@{}/html", "url"),
    ],
)
def test_the_listing_and_the_install_find_the_same_credentials(index, credentials, host, monkeypatch, tmp_path):
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.format(host))
    if credentials == "netrc":
        Path("netrc").write_text("machine 127.0.0.1 login ci password p@ss\n")
    elif credentials == "variables":
        monkeypatch.setenv("UV_INDEX_MY_CORP_USERNAME", "ci")
        monkeypatch.setenv("UV_INDEX_MY_CORP_PASSWORD", "p@ss")
    assert list(releases("Tiny", tmp_path, pytest.fail)) == [Version("1.0"), Version("1.1")]
    assert releases("absent", tmp_path, pytest.fail) == {}
    write_wheel("1.1")
    run_uv("pip", "install", "--no-cache", "--no-config", "--target", tmp_path / "site", "tiny")
    assert (tmp_path / "site/tiny-1.1.dist-info").is_dir()


def test_a_wrong_password_is_named_as_the_cause_and_is_not_shown(host, monkeypatch, tmp_path):
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"http://ci:secret@{host}/html")
    with pytest.raises(BuildError, match=r"cannot list the releases of tiny.*401") as raised:
        releases("tiny", tmp_path, pytest.fail)
    assert "secret" not in str(raised.value)
