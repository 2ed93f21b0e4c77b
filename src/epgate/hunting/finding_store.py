"""What a hunt has found so far. Each finding is on disk as soon as it is known."""

from collections import Counter
from pathlib import Path

import msgspec

from epgate.cases.write import save_case
from epgate.common.files import write_atomically
from epgate.common.progress import Notify
from epgate.hunting.cause import Cause
from epgate.hunting.investigation import Kill, Trial
from epgate.hunting.oracles import Excuse
from epgate.results.hunt import Catch, Hunt

SUMMARY = "hunt.json"

_Sighting = tuple[str, ...]


class Bag:
    def __init__(self, hunt: Hunt, out: Path, notify: Notify) -> None:
        self.hunt, self._out, self._notify = hunt, out, notify
        self._sightings: Counter[_Sighting] = Counter()
        self._causes: list[tuple[Cause, Catch]] = []
        self._latest: dict[_Sighting, Catch] = {}

    def note(self, trial: Trial) -> bool:
        """Whether it is to be run down: those that look alike are, ever more rarely, in case they are not."""
        hunt = self.hunt
        hunt.tried += 1
        hunt.really_ran += trial.really_ran
        for name in trial.reached:
            hunt.reached[name] = hunt.reached.get(name, 0) + 1
        if trial.excuse:
            self.excuse(trial.excuse)
        if trial.sighting is None:
            return False
        self._sightings[trial.sighting] += 1
        if (times := self._sightings[trial.sighting]) & (times - 1) and trial.sighting in self._latest:
            self._latest[trial.sighting].sightings += 1
            return False
        return times <= 4 or not times & (times - 1)

    def has_run_down(self, sighting: _Sighting) -> bool:
        return sighting in self._latest

    def excuse(self, excuse: Excuse) -> None:
        self.hunt.excused[excuse.value] = self.hunt.excused.get(excuse.value, 0) + 1

    def add(self, sighting: _Sighting, kill: Kill) -> None:
        """A new finding is never merged into a known one."""
        known = kill.catch.known
        alike = (c for cause, c in self._causes if c.known == known and (known or cause.is_like(kill.cause)))
        if catch := next(alike, None):
            catch.sightings += 1
        else:
            catch = kill.catch
            folder = self._out / ("known" if catch.known else "new") / catch.name
            if not folder.exists():  # or an earlier hunt has found it too
                save_case(folder, kill.files)
            catch.path = str(folder)
            self._causes.append((kill.cause, catch))
            self.hunt.findings.append(catch)
            self._notify(f"{f'known ({catch.known})' if catch.known else 'NEW'}: {catch.title}: {folder}")
            self.write()
        self._latest[sighting] = catch

    def write(self) -> None:
        write_atomically(self._out / SUMMARY, msgspec.json.format(msgspec.json.encode(self.hunt)) + b"\n")
