"""`--tx`: gets other machines ready to be pytest-xdist's workers. They need epgate, and share nothing with this one."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from epgate.builds.lanes import DEFAULT_LANE, Lane
from epgate.builds.spec import Wheel, parse_spec
from epgate.cases.case import CaseFolder
from epgate.common.errors import BuildError, EpgateError
from epgate.common.machine import Machine
from epgate.common.progress import Notify
from epgate.common.suggest import did_you_mean
from epgate.engine.build_probe import PlannedBuild
from epgate.engine.remote.server import code_digest
from epgate.engine.remote.upload import Upload

_MOST_WORKERS = 256
_GREETING = """
try:
    from epgate.engine.remote.server import serve
except Exception as error:
    import sys
    cause = "%s cannot import epgate (%s); install it there, or add //python=PATH"
    channel.send(("failed", cause % (sys.executable, error)))
else:
    serve(channel)
"""


class RemoteHost(msgspec.Struct, frozen=True):
    """One machine, with its own installation of the builds that it runs."""

    tx: str
    workers: int
    builds: list[PlannedBuild]
    machine: Machine
    cases: str
    """The folder there that holds its copy of the cases."""


@dataclass(frozen=True)
class Tx:
    """`2*ssh=box//python=/opt/venv/bin/python//lane=cuda`. `lane` is our key, and the rest is xdist's."""

    spec: str
    workers: int
    lanes: tuple[str, ...]


def parse_tx(text: str, lanes: Mapping[str, Lane]) -> Tx:
    count, spec = (found[1], found[2]) if (found := re.fullmatch(r"\s*([0-9]{1,9})\*(.*)", text)) else ("1", text)
    parts = spec.strip().split("//")
    named = [name.strip().lower() for part in parts if part.startswith("lane=") for name in part[5:].split(",")]
    rest = [part for part in parts if not part.startswith("lane=")]
    if not 1 <= int(count) <= _MOST_WORKERS or not any(re.match(r"(popen|ssh=|vagrant_ssh=|socket=)", p) for p in rest):
        raise EpgateError(f"--tx {text!r} is not a worker such as ssh=HOST, 4*ssh=HOST//lane=cuda or socket=HOST:PORT")
    for name in named:
        if name not in lanes:
            raise EpgateError(f"--tx {text!r}: there is no lane {name!r}.{did_you_mean(name, lanes)}")
    return Tx("//".join(rest), int(count), tuple(named))


def lane_of(spec: str, lanes: Mapping[str, Lane]) -> Lane:
    """The rest of the spec may be a path that only another machine has."""
    return lanes.get(spec.partition("@")[0].strip().lower(), lanes[DEFAULT_LANE])


def share_out(specs: Sequence[str], txs: Sequence[Tx], lanes: Mapping[str, Lane]) -> dict[tuple[Tx, ...], list[str]]:
    """A build goes to the workers that name its lane, else to those that name none, else to no worker: it runs here."""
    shares: dict[tuple[Tx, ...], list[str]] = {}
    for spec in specs:
        own = [tx for tx in txs if lane_of(spec, lanes).name in tx.lanes] or [tx for tx in txs if not tx.lanes]
        shares.setdefault(tuple(own), []).append(spec)
    if idle := [tx for tx in txs if not any(tx in workers for workers in shares)]:
        raise EpgateError(f"--tx {idle[0].spec} would have nothing to run: no --build is left for it")
    return shares


def prepare_hosts(
    txs: Sequence[Tx],
    specs: Sequence[str],
    cases: Sequence[CaseFolder],
    lanes: Mapping[str, Lane],
    python: str | None,
    notify: Notify,
) -> list[RemoteHost]:
    """Sends the cases to each machine and installs the builds there. They share the work, so the builds must match."""
    upload, hosts = Upload.of_cases(cases), []
    for tx in txs:
        with _connected(tx.spec, notify) as ask:
            folder = ask("store", upload.digest, upload=upload)
            own = {spec: _with_its_wheel(spec, lanes, ask) for spec in specs}
            answer = ask("install", msgspec.json.encode(lanes), own, python)
        builds, machine = msgspec.json.decode(answer, type=tuple[list[PlannedBuild], Machine])
        hosts.append(RemoteHost(tx.spec, tx.workers, builds, machine, folder))
        if len({tuple((b.record.build, b.record.sha256) for b in host.builds) for host in hosts}) > 1:
            raise BuildError(
                f"{tx.spec} and {txs[0].spec} have different builds for {', '.join(specs)}; run them apart"
            )
    return hosts


def _with_its_wheel(spec: str, lanes: Mapping[str, Lane], ask: Any) -> str:
    """A wheel that is here is sent over. Any other path is one on that machine."""
    try:
        parsed = parse_spec(spec, lanes)
    except BuildError:
        return spec
    if not isinstance(parsed.source, Wheel):
        return spec
    name = parsed.source.path.name
    upload = Upload({name: parsed.source.path})
    return f"{parsed.lane.name}@{Path(ask('store', upload.digest, upload=upload), name)}"


@contextlib.contextmanager
def _connected(spec: str, notify: Notify) -> Iterator[Any]:
    import execnet

    def ask(*request: object, upload: Upload | None = None) -> Any:
        if request:
            channel.send(request)
        batches = upload.batches() if upload else iter(())
        while (answer := channel.receive())[0] != "done":
            if answer[0] == "failed":
                raise BuildError(f"on {spec}: {answer[1]}")
            channel.send(next(batches)) if answer[0] == "more" else notify(f"{spec}: {answer[1]}")
        return answer[1]

    group = execnet.Group(execmodel="main_thread_only")
    try:
        notify(f"Connecting to {spec}")
        channel = group.makegateway(spec).remote_exec(_GREETING)
        if (theirs := ask()) != (ours := code_digest()):
            raise BuildError(
                f"on {spec}: its epgate ({theirs}) is not the same as this one ({ours}); install this one there"
            )
        yield ask
        channel.send(None)
        channel.waitclose()
    except (execnet.HostNotFound, execnet.RemoteError, EOFError, OSError, ValueError, AttributeError) as error:
        cause = str(error).strip().rpartition("\n")[2] or "the connection was closed"
        raise BuildError(f"--tx {spec} cannot be reached: {cause}") from None
    finally:
        group.terminate(timeout=5)
