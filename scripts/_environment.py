"""Sets up `.venv` with nothing but the standard library, and runs a command in it."""

import contextlib
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from urllib.parse import urljoin

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
CONSTRAINTS = ROOT / "constraints.txt"


def run(module, *arguments):
    """Becomes `python -m module` in the environment, so that signals and the exit code are the command's own."""
    try:
        with _one_at_a_time():
            _set_up()
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"cannot set up {VENV}: {error}", file=sys.stderr)
        sys.exit(2)
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    command = [str(BIN / "python"), "-P", "-m", module, *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


@contextlib.contextmanager
def _one_at_a_time():
    with (ROOT / ".venv.lock").open("w") as lock:
        if os.name != "nt":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _set_up():
    inputs = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    stamp = VENV / f"ready-{hashlib.sha256(inputs).hexdigest()[:16]}"
    if stamp.exists() and shutil.which("python", path=str(BIN)):
        return
    print(f"Setting up {VENV} ...", file=sys.stderr)
    environment = dict(os.environ)
    if "PIP_INDEX_URL" in environment and "UV_INDEX_URL" not in environment:
        environment.setdefault("UV_DEFAULT_INDEX", environment["PIP_INDEX_URL"])
    python = sys.executable if sys.version_info >= (3, 11) else ">=3.11"
    with tempfile.TemporaryDirectory() as scratch:
        uv = _fetch_uv(Path(scratch))
        for arguments in (
            ["venv", "--allow-existing", "--no-project", "--python", python, VENV],
            ["pip", "install", "--python", VENV, "--compile-bytecode", "-c", CONSTRAINTS.name, "-e", ".[hub]"],
        ):
            subprocess.run([uv, "--quiet", *arguments], check=True, cwd=ROOT, env=environment)
    for old in VENV.glob("ready-*"):
        old.unlink()
    stamp.touch()


def _fetch_uv(scratch):
    pinned = re.search(r"^uv==\S+", CONSTRAINTS.read_text(), re.MULTILINE)[0]
    install = ["install", "--quiet", "--disable-pip-version-check", "--no-compile", "--target", scratch / "uv", pinned]
    done = subprocess.run([sys.executable, *_pip(scratch), *install], capture_output=True, text=True)
    if done.returncode:
        raise OSError(f"pip cannot install {pinned}: {done.stderr.strip()[-600:]}")
    return shutil.which("uv", path=os.pathsep.join(str(scratch / "uv" / name) for name in ("bin", "Scripts")))


def _pip(scratch):
    """Debian's python3 comes with neither pip nor ensurepip, but pip can run from its own wheel."""
    if subprocess.run([sys.executable, "-m", "pip", "--version"], capture_output=True).returncode == 0:
        return ["-m", "pip"]
    page = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/") + "/pip/"
    with urllib.request.urlopen(urllib.request.Request(page, headers={"Accept": "text/html"}), timeout=60) as response:
        link = re.search(r'href="([^"]*pip-25\.0\.1-py3-none-any\.whl)', response.read().decode())
    if link is None:
        raise OSError("this Python has no pip, and the package index does not offer it")
    urllib.request.urlretrieve(urljoin(page, link[1]), scratch / "pip.whl")
    return [scratch / "pip.whl" / "pip"]
