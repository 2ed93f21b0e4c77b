"""Unpacks Debian packages into a folder, with no root and with nothing installed on the system."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from epgate.common.errors import BuildError

_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_PUBLIC_MIRROR = "https://deb.debian.org/debian/"


def what_is_missing() -> str | None:
    if not (shutil.which("apt-get") and shutil.which("dpkg")):
        return "fetching that needs apt-get and dpkg"
    return None if _KEYRING.is_file() else "fetching that needs the package debian-archive-keyring"


def unpack(packages: list[str], suite: str, root: Path, *, with_dependencies: bool, architecture: str = "") -> None:
    with tempfile.TemporaryDirectory(prefix="epgate-") as scratch:
        state = Path(scratch)
        for folder in ("lists/partial", "cache/archives/partial"):
            (state / folder).mkdir(parents=True)
        (state / "status").touch()  # with nothing installed, apt fetches all that a package needs, libc included
        (state / "sources.list").write_text(f"deb [signed-by={_KEYRING}] {_mirror()} {suite} main\n")
        (state / "apt.conf").write_text("#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n")
        settings = {
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": "-",
            "Dir::State::Lists": state / "lists",
            "Dir::State::status": state / "status",
            "Dir::Cache": state / "cache",
            "Debug::NoLocking": 1,
            "APT::Update::Error-Mode": "any",
            **({"APT::Architecture": architecture, "APT::Architectures": architecture} if architecture else {}),
        }
        apt = ["apt-get", "-qq", "-c", str(state / "apt.conf"), *(f"-o{k}={v}" for k, v in settings.items())]
        fetch = ["install", "-y", "--download-only", "--no-install-recommends"] if with_dependencies else ["download"]
        archives = state / "cache/archives"
        run_tool([*apt, "update"], archives)
        run_tool([*apt, *fetch, *packages], archives)
        root.mkdir(parents=True, exist_ok=True)
        for archive in sorted(archives.glob("*.deb")):
            run_tool(["dpkg", "-x", str(archive), str(root)], archives)


def run_tool(command: list[str], folder: Path | None = None) -> str:
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise BuildError(f"{Path(command[0]).name} failed: {' '.join(done.stderr.split())[-600:]}")
    return done.stdout


def _mirror() -> str:
    """Finds the mirror that the machine's own sources name."""
    sources = run_tool(["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]).split()
    return next((source for source in sources if source.endswith("/debian/")), _PUBLIC_MIRROR)
