"""What differs between two builds as artifacts."""

from collections import defaultdict

from epgate.results.drift import PackageRow
from epgate.results.schema import BuildRecord
from epgate.runtime.kernels import OpKernels, by_op

_METADATA = ("Name", "Requires-Python", "tags", "dependency")


def package_differences(base: BuildRecord, candidate: BuildRecord) -> list[PackageRow]:
    """Only what both sides tell is compared: stored results may be older, and a build tree has no metadata."""
    before: dict[str, str] = {}
    after: dict[str, str] = {}
    for was, now in zip(_parts_of(base), _parts_of(candidate), strict=True):
        if was and now:
            before, after = before | was, after | now
    return [
        PackageRow(what, before.get(what), after.get(what))
        for what in {**after, **before}
        if before.get(what) != after.get(what)
    ]


def _parts_of(build: BuildRecord) -> list[dict[str, str]]:
    parts: dict[str, dict[str, str]] = {part: {} for part in ("metadata", "contents", "schema")}
    for what, text in build.package.items():
        kind = what.partition(" ")[0]
        parts["metadata" if kind in _METADATA else kind if kind in parts else "contents"][what] = text
    providers = {f"provider {name}": "offered" for name in build.providers}
    return [*parts.values(), providers, _kernels_of(build)]


def _kernels_of(build: BuildRecord) -> dict[str, str]:
    types = defaultdict(list)
    for key in (key for kernels in by_op(build.kernels).values() for key in OpKernels(kernels).keys()):  # noqa: SIM118
        types[f"kernel {key.domain}.{key.op} {key.versions}"].append(key.type)
    return {what: ", ".join(sorted(names)) or "registered" for what, names in types.items()}
