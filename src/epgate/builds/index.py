"""Which releases a package index has for this machine, and for which Pythons."""

import contextlib
import hashlib
import os
import re
import time
from pathlib import Path

from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from epgate.builds.notes import read_note, write_note
from epgate.builds.pythons import pythons_for
from epgate.builds.uv import default_index
from epgate.common.errors import BuildError
from epgate.common.progress import Notify

_FRESH_SECONDS = 600


def releases(package: str, cache: Path, notify: Notify) -> dict[Version, set[int]]:
    """Lists the versions with a wheel for this platform, oldest first, with the minor versions of Python 3 for each."""
    found: dict[Version, set[int]] = {}
    for name in _file_names(canonicalize_name(package), cache, notify):
        with contextlib.suppress(InvalidWheelFilename):
            _, version, _, tags = parse_wheel_filename(name)
            if minors := pythons_for(tags):
                found.setdefault(version, set()).update(minors)
    return dict(sorted(found.items()))


def _file_names(package: str, cache: Path, notify: Notify) -> list[str]:
    """Asks the index unless the kept listing is fresh. That listing also stands in when the index gives no answer."""
    file, index = cache / "releases" / f"{package}.json", default_index() or "https://pypi.org/simple"
    source = hashlib.sha256(index.encode()).hexdigest()  # the URL itself may hold a password
    kept_from, kept = read_note(file, tuple[str, list[str]]) or ("", [])
    if kept_from == source and abs(time.time() - file.stat().st_mtime) < _FRESH_SECONDS:
        return kept
    try:
        names = _download(package, index)
    except OSError as error:
        if not kept:
            raise BuildError(f"cannot list the releases of {package} on the package index: {error}") from None
        notify(f"The package index cannot be reached ({error}), so the last listing of {package} stands in.")
        return kept
    if names:
        write_note(file, (source, names))
    return names


def _download(package: str, index: str) -> list[str]:
    """Lists the files that are not yanked. Credentials come as for uv: in the URL, by the index's name, or in netrc."""
    from httpx2 import HTTPError, InvalidURL
    from unearth import Link, auth, collector, fetchers

    if os.environ.get("UV_OFFLINE", "").lower() in ("1", "true"):
        raise OSError("UV_OFFLINE is set")
    name, url = index.split("=", 1) if re.match(r"[\w.-]+=", index) else ("", index)
    prefix = f"UV_INDEX_{re.sub(r'[.-]', '_', name).upper()}"
    user, password = (os.environ.get(f"{prefix}_{part}", "") for part in ("USERNAME", "PASSWORD"))
    credentials = (user, password) if user or password else auth.MultiDomainBasicAuth(prompting=False, index_urls=[url])
    try:
        with fetchers.PyPIClient(auth=credentials, follow_redirects=True, timeout=15) as client:
            page = collector.fetch_page(client, Link(f"{url.rstrip('/')}/{package}/"))  # type: ignore[arg-type]
        parse = collector.parse_json_response if "json" in page.content_type else collector.parse_html_page
        return [link.filename for link in parse(page) if not link.is_yanked]
    except (collector.LinkCollectError, HTTPError, InvalidURL, ValueError) as error:
        if "(404)" in str(error):
            return []
        raise OSError(str(error)) from None
