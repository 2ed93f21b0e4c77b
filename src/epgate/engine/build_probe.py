"""Makes sure that a build starts, and that its provider can run a model, before any case is blamed for it."""

from collections.abc import Mapping
from contextlib import closing

import msgspec

from epgate.builds.lanes import DEFAULT_LANE
from epgate.builds.resolve import Installation, resolve
from epgate.builds.spec import Spec
from epgate.cases.case import CaseFolder
from epgate.cases.read import read_case
from epgate.common import bundled
from epgate.common.errors import BuildError
from epgate.common.progress import Notify
from epgate.common.vocabulary import Level
from epgate.results.schema import BuildRecord
from epgate.runtime.facts import facts_of
from epgate.runtime.worker import Build

_SECONDS = 300  # a first session may have to start a device


class PlannedBuild(msgspec.Struct, frozen=True):
    installation: Installation
    record: BuildRecord
    specs: tuple[str, ...]
    """Those of the request that gave it."""


def planned_builds(specs: Mapping[str, Spec], python: str | None, notify: Notify) -> list[PlannedBuild]:
    """Installs and starts the builds of each spec, which is keyed by the text that gave it."""
    wanted_by: dict[str, tuple[Installation, list[str]]] = {}
    for text, installations in zip(specs, resolve(list(specs.values()), python, notify), strict=True):
        for installation in installations:
            wanted_by.setdefault(installation.label, (installation, []))[1].append(text)
    return [PlannedBuild(*make_ready(build), tuple(texts)) for build, texts in wanted_by.values()]


def make_ready(build: Installation) -> tuple[Installation, BuildRecord]:
    """The build with its lane's options for that release, and what the results say of it."""
    try:
        facts = facts_of(build)
        version = build.version or facts.version
        build = msgspec.structs.replace(build, lane=build.lane.on(version))
        if build.lane.name != DEFAULT_LANE:
            _probe(build)
    except BuildError as error:
        raise BuildError(f"{error}\n{build.lane.hint}".strip()) from None
    lane = build.lane
    return build, BuildRecord(
        build=build.label,
        lane=lane.name,
        version=version,
        providers=facts.providers,
        sha256=build.wheel_sha256 or facts.sha256,
        python=facts.python,
        numpy=facts.numpy,
        extends=lane.extends,
        provider=lane.provider,
        options={key: str(value) for key, value in lane.options.items()},
    )


def _probe(installation: Installation) -> None:
    """A provider can be listed, and even registered, with no driver behind it."""
    with closing(Build(installation, [Level.NONE], _SECONDS)) as build:
        fault = build.run(read_case(CaseFolder("probe", bundled.PROBE)))[0].fault
        if fault:
            said = f" Its stderr ends: {build.stderr}" if build.stderr and build.stderr not in fault.message else ""
            raise BuildError(f"the build {installation.label} cannot run the simplest model: {fault.message}.{said}")
