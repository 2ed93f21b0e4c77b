"""Which releases a package index has for this machine, and for which Pythons."""

import base64
import contextlib
import hashlib
import http.client
import os
import time
import urllib.error
import urllib.request
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from epgate.builds.notes import read_note, write_note
from epgate.builds.pythons import pythons_for
from epgate.common.errors import BuildError
from epgate.common.progress import Notify

_FRESH_SECONDS = 600
_TIMEOUT_SECONDS = 15


def releases(package: str, cache: Path, notify: Notify) -> dict[Version, set[int]]:
    """Each version that has a wheel for this platform, oldest first, with the minor versions of Python 3 it serves.

    The listing is kept, and stands in for the index whenever that cannot be reached.
    """
    found: dict[Version, set[int]] = {}
    for name in _listing(canonicalize_name(package), cache, notify):
        with contextlib.suppress(InvalidWheelFilename):
            _, version, _, tags = parse_wheel_filename(name)
            if minors := pythons_for(tags):
                found.setdefault(version, set()).update(minors)
    return dict(sorted(found.items()))


def index_url() -> str:
    """The index that uv is told to use, so that we list what it will install."""
    for variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"):
        if url := os.environ.get(variable, "").strip():
            return url
    return "https://pypi.org/simple"


def _listing(package: str, cache: Path, notify: Notify) -> list[str]:
    file = cache / "index" / f"{package}.json"
    source = hashlib.sha256(index_url().encode()).hexdigest()  # the URL itself may hold a password
    kept_from, kept = read_note(file, tuple[str, list[str]]) or ("", [])
    with contextlib.suppress(OSError):
        if kept_from == source and abs(time.time() - file.stat().st_mtime) < _FRESH_SECONDS:
            return kept
    try:
        names = _download(package)
    except (OSError, ValueError, http.client.HTTPException) as error:
        reason = getattr(error, "reason", error)
        if not kept:
            raise BuildError(f"cannot list the releases of {package}: the package index says {reason}") from None
        notify(f"The package index cannot be reached ({reason}), so the last listing of {package} stands in.")
        return kept
    if names:
        write_note(file, (source, names))
    return names


def _download(package: str) -> list[str]:
    if os.environ.get("UV_OFFLINE", "").lower() in ("1", "true"):
        raise OSError("nothing, since UV_OFFLINE is set")
    url = urlsplit(f"{index_url().rstrip('/')}/{package}/")
    credentials, _, host = url.netloc.rpartition("@")
    request = urllib.request.Request(url._replace(netloc=host).geturl(), headers={"Accept": "text/html"})
    if credentials:
        pair = unquote(credentials if ":" in credentials else f"{credentials}:")
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(pair.encode()).decode()}")
    page = _ProjectPage()
    try:
        with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            page.feed(response.read().decode())
    except urllib.error.HTTPError as error:
        if error.code != http.HTTPStatus.NOT_FOUND:
            raise
    return page.wheels


class _ProjectPage(HTMLParser):
    """A project's page of the simple repository API (PEP 503), less the files that are yanked (PEP 592)."""

    def __init__(self) -> None:
        super().__init__()
        self.wheels: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        name = unquote(urlsplit(attributes.get("href") or "").path).rpartition("/")[2]
        if tag == "a" and name.endswith(".whl") and "data-yanked" not in attributes:
            self.wheels.append(name)
