"""What a hunt has found so far. Each finding is on disk as soon as it is known."""

from collections import Counter
from pathlib import Path

import msgspec

from epgate.cases.write import save_case
from epgate.common.files import write_atomically
from epgate.common.progress import Notify
from epgate.hunting.investigation import GraphResult, ReducedFinding
from epgate.hunting.oracles import Dismissal
from epgate.results.hunt import Hunt, HuntFinding
from epgate.triage.causes.fingerprint import Fingerprint

SUMMARY = "hunt.json"

_RoughSignature = tuple[str, ...]


class FindingStore:
    def __init__(self, hunt: Hunt, out: Path, notify: Notify) -> None:
        self.hunt, self._out, self._notify = hunt, out, notify
        self._occurrences: Counter[_RoughSignature] = Counter()
        self._causes: list[tuple[Fingerprint, HuntFinding]] = []
        self._latest: dict[_RoughSignature, HuntFinding] = {}

    def note(self, tried: GraphResult) -> bool:
        """Counts a graph, and says whether to investigate it.

        That is so for each power of two among the failures with one rough signature, since they may have several
        causes, and for all of the first four until one has given a finding.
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
        is_power_of_two = times.bit_count() == 1
        if not is_power_of_two and tried.rough_signature in self._latest:
            self._latest[tried.rough_signature].sightings += 1
            return False
        return times <= 4 or is_power_of_two

    def has_investigated(self, rough_signature: _RoughSignature) -> bool:
        return rough_signature in self._latest

    def dismiss(self, dismissal: Dismissal) -> None:
        self.hunt.excused[dismissal.value] = self.hunt.excused.get(dismissal.value, 0) + 1

    def add(self, rough_signature: _RoughSignature, reduced: ReducedFinding) -> None:
        """Saves a finding, or counts it with an earlier one of its cause. A new one never joins a known one."""
        known = reduced.finding.known
        alike = (c for cause, c in self._causes if c.known == known and (known or cause.is_like(reduced.cause)))
        if finding := next(alike, None):
            finding.sightings += 1
        else:
            finding = reduced.finding
            folder = self._out / ("known" if finding.known else "new") / finding.name
            if not folder.exists():  # or an earlier hunt has found it too
                save_case(folder, reduced.files)
            finding.path = str(folder)
            self._causes.append((reduced.cause, finding))
            self.hunt.findings.append(finding)
            self._notify(f"{f'known ({finding.known})' if finding.known else 'NEW'}: {finding.title}: {folder}")
            self.write()
        self._latest[rough_signature] = finding

    def write(self) -> None:
        write_atomically(self._out / SUMMARY, msgspec.json.format(msgspec.json.encode(self.hunt)) + b"\n")
