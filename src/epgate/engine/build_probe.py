"""Makes sure that a build starts, and that its provider can run a model, before any case is blamed for it."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from epgate.builds.lane_files import load_lanes
from epgate.builds.lanes import DEFAULT_LANE
from epgate.builds.package import package_in
from epgate.builds.resolve import Installation, resolve
from epgate.builds.spec import Spec, is_range, parse_spec
from epgate.cases.read import read_probe
from epgate.common.errors import BuildError, EpgateError
from epgate.common.progress import Notify
from epgate.common.vocabulary import Level
from epgate.engine.request import Request
from epgate.guest.protocol import Settings
from epgate.results.schema import BuildRecord, Results
from epgate.runner import Runner
from epgate.runtime.facts import facts_of
from epgate.runtime.ops import released_ops
from epgate.runtime.optimizers import logs_names
from epgate.runtime.process import rule_out_damage

_SECONDS = 300  # a first session may have to start a device


class PlannedBuild(msgspec.Struct, frozen=True):
    installation: Installation
    record: BuildRecord
    specs: tuple[str, ...]
    """Those of the request that gave it."""
    new_ops: tuple[str, ...] = ()
    """Those that it defines, and that no release has."""


def planned_builds(
    specs: Mapping[str, Spec], python: str | None, notify: Notify, *, with_package: bool = False
) -> list[PlannedBuild]:
    """Installs and starts the builds of each spec, which is keyed by the text that gave it."""
    wanted_by: dict[str, tuple[Installation, list[str]]] = {}
    for text, installations in zip(specs, resolve(list(specs.values()), python, notify), strict=True):
        for installation in installations:
            wanted_by.setdefault(installation.label, (installation, []))[1].append(text)
    return [_made_ready(build, tuple(texts), with_package=with_package) for build, texts in wanted_by.values()]


def one_build(spec: str, request: Request, notify: Notify) -> PlannedBuild:
    """Installs and starts the build of a command that works on a single one."""
    refuse_range(spec, request.config, "this command takes one build")
    return planned_builds({spec: parse_spec(spec, load_lanes(request.config))}, request.python, notify)[0]


def refuse_range(spec: str, config: Path | None, rule: str, advice: str = "") -> None:
    """Raises if the spec is a range of releases, or a lane that is pinned to one."""
    lane = load_lanes(config).get(spec.strip().lower())
    if is_range(lane.build or lane.version if lane else spec):
        raise EpgateError(f"{rule}, but {spec} is a range{advice and '; '}{advice}")


def verify_builds(builds: Sequence[PlannedBuild], results: Results) -> None:
    """Raises if a build with a regression is damaged in the cache. Before a run, only sizes and times are looked at."""
    failing = {row.build for row in results.results if row.regression}
    for build in builds:
        if build.record.build in failing:
            rule_out_damage(build.installation)


def _made_ready(build: Installation, specs: tuple[str, ...], *, with_package: bool) -> PlannedBuild:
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
    record = BuildRecord(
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
        api=lane.api,
        plugin=lane.plugin,
        plugin_sha256=_digest_of(Path(lane.plugin)) if Path(lane.plugin).is_absolute() else "",
        cpu_features=lane.cpu_features,
        kernels=facts.kernels,
        package=package_in(Path(facts.folder)) | facts.interface if with_package and facts.folder else {},
    )
    return PlannedBuild(build, record, specs, tuple(sorted(set(facts.ops) - released_ops())))


def _digest_of(library: Path) -> str:
    """Empty for one that only a launcher's machine has."""
    return hashlib.sha256(library.read_bytes()).hexdigest() if library.is_file() else ""


def _probe(installation: Installation) -> None:
    """A provider can be listed, and even registered, with no driver behind it."""
    with Runner(installation, _SECONDS) as runner:
        if fault := runner.run_once(read_probe(), Settings(Level.NONE)).fault:
            stderr = runner.worker.stderr
            said = f" Its stderr ends: {stderr}" if stderr and stderr not in fault.message else ""
            raise BuildError(f"the build {installation.label} cannot run the simplest model: {fault.message}.{said}")


def with_optimizers(build: PlannedBuild) -> PlannedBuild:
    """The build with its optimizers in its record. Asking takes a session, which a plain run does without."""
    with Runner(build.installation, _SECONDS) as runner:
        names = tuple(runner.optimizers) if logs_names(build.record.version) else ()
    return msgspec.structs.replace(build, record=msgspec.structs.replace(build.record, optimizers=names))
