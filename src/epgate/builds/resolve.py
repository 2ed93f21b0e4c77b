"""Turns specs into installed builds."""

import hashlib
import sys
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec
from packaging.requirements import Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from epgate.builds import emulation, npm
from epgate.builds.debian import debian_build
from epgate.builds.install import Package, installed
from epgate.builds.lanes import DEFAULT_LANE, Lane
from epgate.builds.libraries import Library
from epgate.builds.needs import what_is_missing
from epgate.builds.pythons import Python, pythons_for, requested_python
from epgate.builds.spec import Debian, Interpreter, NpmPackage, Release, Spec, Wheel
from epgate.builds.vulkan import driver_environment
from epgate.common.cache import cache_root
from epgate.common.errors import BuildError, FileError
from epgate.common.progress import Notify
from epgate.common.versions import Range
from epgate.guest import worker_command

_OLDEST_IN_AN_OPEN_RANGE = Version("1.15.0")


class Installation(msgspec.Struct, frozen=True):
    """A lane on one installed runtime."""

    label: str
    """What results call it. As a spec, it gives this build again."""
    lane: Lane
    command: tuple[str, ...]
    """Starts a worker, which speaks `epgate.guest.protocol` on its standard input and output."""
    folder: str | None = None
    """Its place in the cache. None for an interpreter of the user's, which keeps the user's environment."""
    version: str | None = None
    wheel_sha256: str | None = None


def resolve(specs: Sequence[Spec], python: str | None, notify: Notify) -> list[list[Installation]]:
    """Gives the builds of each spec, oldest first, and installs those that the cache lacks."""
    for spec in specs:
        if missing := what_is_missing(spec.lane, pinned=spec.is_pinned):
            raise BuildError(f"the lane {spec.lane.name} cannot run here: {missing}")
    resolver = _Resolver(requested_python(python) if python else None, notify)
    return [list(resolver.builds_of(_with_emulator(_with_driver(spec, notify), notify))) for spec in specs]


def _with_driver(spec: Spec, notify: Notify) -> Spec:
    if "vulkan" not in spec.lane.needs or spec.lane.launcher or "VK_ICD_FILENAMES" in spec.lane.environment:
        return spec
    environment = {**driver_environment(notify), **spec.lane.environment}
    return replace(spec, lane=msgspec.structs.replace(spec.lane, environment=environment))


def _with_emulator(spec: Spec, notify: Notify) -> Spec:
    if not (emulator := spec.lane.emulator):
        return spec
    launcher = (*spec.lane.launcher, *emulation.launcher_for(emulator, notify))
    return replace(spec, lane=msgspec.structs.replace(spec.lane, launcher=launcher))


def _is_for_arm(lane: Lane) -> bool:
    return lane.emulator is not None and lane.emulator.architecture == "aarch64"


def _nearest(wanted: Version, releases: Collection[Version]) -> str:
    below = [str(release) for release in releases if release < wanted][-1:]
    above = [str(release) for release in releases if release > wanted][:1]
    return f" (nearest: {', '.join(below + above)})" if below or above else ""


class _Resolver:
    def __init__(self, python: Python | None, notify: Notify) -> None:
        self._python = python
        self._notify = notify
        self._listings: dict[str, dict[Version, set[int]]] = {}

    def builds_of(self, spec: Spec) -> Iterator[Installation]:
        match spec.source:
            case Interpreter(path):
                yield Installation(spec.text, spec.lane, worker_command(path, isolated=False))
            case Debian(suite):
                entry = debian_build(suite, self._notify)
                yield Installation(spec.text, spec.lane, worker_command(entry.python, isolated=True), str(entry.folder))
            case Wheel(path):
                yield self._wheel(spec, path)
            case Library() as library:
                yield self._library(spec, library)
            case NpmPackage(path):
                yield self._from_npm(spec.text, spec.lane, path)
            case Release(None):
                yield self._release(spec.lane, self._matching(spec, spec.lane.package, Range(None, None))[-1])
            case Release(Version() as version):
                yield self._release(spec.lane, version, spec.text if spec.is_pinned else None)
            case Range() as ends:
                for release in self._matching(spec, spec.lane.package, ends):
                    yield self._release(spec.lane, release)
            case Requirement() as requirement:
                yield self._install(spec.text, spec.lane, self._package_for(requirement))

    def _release(self, lane: Lane, version: Version, label: str | None = None) -> Installation:
        if len(version.release) < 3 and version == Version(version.base_version):
            version = Version(f"{version.major}.{version.minor}.0")
        label = str(version) if lane.name == DEFAULT_LANE else label or f"{lane.name}@{version}"
        if lane.is_from_npm:
            return self._from_npm(label, lane, version)
        return self._install(label, lane, self._pinned(lane.package, version))

    def _from_npm(self, label: str, lane: Lane, source: Version | Path) -> Installation:
        if isinstance(source, Path) and source.is_dir():
            npm.check_folder(lane.package, source)
            folder, location = None, source
        else:
            entry, location = npm.installed(lane.package, source, self._notify)
            folder = str(entry.folder)
        command = worker_command(Path(sys.executable), isolated=False)
        return Installation(label, msgspec.structs.replace(lane, location=str(location)), command, folder)

    def _library(self, spec: Spec, library: Library) -> Installation:
        """Our own Python drives it, unless it needs packages: the lane's, or a full build to convert its models."""
        api = "minimal-c" if library.is_minimal else "c"
        lane = msgspec.structs.replace(spec.lane, api=api, location=str(library.path))
        if (own := library.path.with_name("libstdc++.so.6")).exists():  # or NumPy loads the system's older one first
            lane = msgspec.structs.replace(lane, environment={"LD_PRELOAD": str(own), **lane.environment})
        if not (library.is_minimal or lane.requires or _is_for_arm(lane)):
            return Installation(spec.text, lane, worker_command(Path(sys.executable), isolated=False))
        is_released = library.is_minimal and library.version and Version(library.version) in self._listing(lane.package)
        beside = self._install(
            spec.text, lane, self._pinned(lane.package, Version(library.version if is_released else lane.version))
        )
        return msgspec.structs.replace(beside, folder=None, version=None)

    def _wheel(self, spec: Spec, path: Path) -> Installation:
        try:
            name, version, _, tags = parse_wheel_filename(path.name)
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except InvalidWheelFilename:
            raise FileError(path, "is not named like a wheel: name-version-python-abi-platform.whl") from None
        except OSError as error:
            raise FileError(path, error) from None
        if not zipfile.is_zipfile(path):
            raise FileError(path, "is truncated, or is not a wheel")
        if not (pythons_for(tags) or _is_for_arm(spec.lane)):
            raise FileError(path, f"is built for {', '.join(sorted(map(str, tags)))}, which this machine cannot run")
        package = Package(name, version, f"{name} @ {path.as_uri()}", lambda: pythons_for(tags), digest)
        return msgspec.structs.replace(self._install(spec.text, spec.lane, package), wheel_sha256=digest)

    def _install(self, label: str, lane: Lane, package: Package) -> Installation:
        version = str(package.version) if package.version else None
        if _is_for_arm(lane):
            name, requirements = f"{package.name}-{version}", [package.requirement, *lane.requires]
            folder = str(emulation.arm_packages(name, requirements, package.identity, self._notify).folder)
            lane = msgspec.structs.replace(lane, environment={**lane.environment, "PYTHONPATH": folder})
            return Installation(
                label, lane, worker_command(emulation.arm_python(self._notify), isolated=False), folder, version
            )
        try:
            entry = installed(package, lane, self._python, self._notify)
        except BuildError as error:
            raise BuildError(self._why_absent(package) or str(error)) from None
        return Installation(label, lane, worker_command(entry.python, isolated=True), str(entry.folder), version)

    def _package_for(self, requirement: Requirement) -> Package:
        name = canonicalize_name(requirement.name)
        if requirement.url:
            try:
                _, version, _, tags = parse_wheel_filename(unquote(Path(urlsplit(requirement.url).path).name))
            except InvalidWheelFilename:
                return Package(name, None, str(requirement), set, requirement.url)
            return Package(name, version, str(requirement), lambda: pythons_for(tags), requirement.url)
        exact = [s.version for s in requirement.specifier if s.operator == "==" and "*" not in s.version]
        candidates = [Version(exact[0])] if exact else list(requirement.specifier.filter(self._listing(name)))
        if not candidates:
            raise BuildError(f"no release with a wheel for this machine matches {requirement}")
        return self._pinned(name, max(candidates), sorted(requirement.extras))

    def _pinned(self, name: str, version: Version, extras: Sequence[str] = ()) -> Package:
        def pythons() -> set[int]:
            """Asks the listing. What that lacks may still be on another index that uv knows, or in uv's cache."""
            try:
                return self._listing(name).get(version, set())
            except BuildError:
                return set()

        with_extras = f"[{','.join(extras)}]" if extras else ""
        return Package(name, version, f"{name}{with_extras}=={version}", pythons, with_extras)

    def _why_absent(self, package: Package) -> str | None:
        listing = self._listings.get(package.name)
        if listing is None or package.version is None or package.version in listing or package.identity:
            return None
        if not listing:
            return f"the package index has no wheel of {package.name} for this machine"
        return f"{package.name} has no release {package.version} for this machine{_nearest(package.version, listing)}"

    def _matching(self, spec: Spec, package: str, ends: Range) -> list[Version]:
        first = ends.first or (_OLDEST_IN_AN_OPEN_RANGE if package.startswith("onnxruntime") else Version("0"))
        listing = npm.releases(package) if spec.lane.is_from_npm else list(self._listing(package))
        found = [v for v in listing if first <= v <= (ends.last or v) and not v.is_prerelease]
        if not found:
            nearest = _nearest(ends.first or ends.last or first, listing)
            raise BuildError(f"no release of {package} with a wheel for this machine matches {spec.text}{nearest}")
        return found

    def _listing(self, package: str) -> dict[Version, set[int]]:
        from epgate.builds.index import releases

        if package not in self._listings:
            self._listings[package] = releases(package, cache_root(), self._notify)
        return self._listings[package]
