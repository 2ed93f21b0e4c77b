"""What a hunt has found so far. Each finding is on disk as soon as it is known."""

from collections import Counter
from pathlib import Path

import msgspec

from epgate.cases.write import save_case
from epgate.common.files import write_atomically
from epgate.common.progress import Notify
from epgate.hunting.earlier import SUMMARY, was_found
from epgate.hunting.investigation import GraphResult, ReducedFinding
from epgate.hunting.oracles import Dismissal
from epgate.results.hunt import Hunt, HuntFinding
from epgate.triage.causes.fingerprint import Fingerprint

_RoughSignature = tuple[str, ...]


class FindingStore:
    def __init__(self, hunt: Hunt, out: Path, notify: Notify) -> None:
        self.hunt, self._out, self._notify = hunt, out, notify
        self._occurrences: Counter[_RoughSignature] = Counter()
        self._causes: list[tuple[Fingerprint, HuntFinding]] = []
        self._latest: dict[_RoughSignature, HuntFinding] = {}

    def note(self, tried: GraphResult) -> bool:
        """Counts a graph, and says whether to investigate it.

        That is so for the first four failures with one rough signature and then for each power of two, since they may
        have several causes. It never depends on which investigations have ended, so a hunt can be repeated.
        """
        hunt = self.hunt
        hunt.tried += 1
        hunt.really_ran += tried.really_ran
        for name in tried.reached:
            hunt.reached[name] = hunt.reached.get(name, 0) + 1
        if tried.dismissal:
            self.dismiss(tried.dismissal)
        if tried.rough_signature is None:
            return False
        self._occurrences[tried.rough_signature] += 1
        times = self._occurrences[tried.rough_signature]
        is_due = times <= 4 or times.bit_count() == 1
        if not is_due and tried.rough_signature in self._latest:
            self._latest[tried.rough_signature].sightings += 1
        return is_due

    def has_investigated(self, rough_signature: _RoughSignature) -> bool:
        return rough_signature in self._latest

    def dismiss(self, dismissal: Dismissal) -> None:
        self.hunt.excused[dismissal.value] = self.hunt.excused.get(dismissal.value, 0) + 1

    def add(self, rough_signature: _RoughSignature, reduced: ReducedFinding) -> None:
        """Saves a finding, or counts it with an earlier one of its cause. Each guise of a known issue is kept."""
        known = reduced.finding.known
        alike = (c for cause, c in self._causes if c.known == known and cause.is_like(reduced.cause))
        if finding := next(alike, None):
            finding.sightings += 1
        else:
            finding = reduced.finding
            finding.earlier = not known and any(was_found(each, reduced.cause) for each in self.hunt.remembered)
            folder = self._out / finding.status / finding.name
            if not folder.exists():  # or an earlier hunt has found it too
                save_case(folder, reduced.files)
            finding.path = str(folder)
            self._causes.append((reduced.cause, finding))
            self.hunt.findings.append(finding)
            status = f"known ({known})" if known else "earlier" if finding.earlier else "NEW"
            self._notify(f"{status}: {finding.title}: {folder}")
            self.write()
        self._latest[rough_signature] = finding

    def write(self) -> None:
        write_atomically(self._out / SUMMARY, msgspec.json.format(msgspec.json.encode(self.hunt)) + b"\n")
