"""The hunt from start to end."""

import time
from collections import deque
from concurrent.futures import Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from epgate.common.errors import EpgateError
from epgate.common.progress import Advance
from epgate.hunting.finding_store import Bag
from epgate.hunting.investigation import Kill, Trial
from epgate.hunting.oracles import Excuse
from epgate.hunting.pool import Crew, StumbleError
from epgate.hunting.steering import Steering
from epgate.reports.text import some_of

# Batches are chosen this far ahead of the results that steer them, however many processes there are.
_AHEAD = 16
_SECONDS_TO_FINISH = 120
_TICK = 0.2

_Result = TypeVar("_Result")
_Chases = dict[Future[Kill | Excuse], Trial]


@dataclass(frozen=True)
class Budget:
    seconds: float
    graphs: int | None


def hunt(crew: Crew, bag: Bag, budget: Budget, advance: Advance) -> None:
    """However it ends, `bag` has what was found, and says what was left undone."""
    start, chases = time.monotonic(), _Chases()
    with closing(crew):
        try:
            _search(crew, bag, budget, chases, advance)
            end = time.monotonic() + _SECONDS_TO_FINISH
            while chases and time.monotonic() < end:
                wait(chases, _TICK)
                _collect(chases, bag)
            _collect(chases, bag, in_order=False)
        except KeyboardInterrupt:
            bag.hunt.problems.append("interrupted")
        except BrokenProcessPool:
            bag.hunt.problems.append("a hunting process died")
        except EpgateError as error:
            bag.hunt.problems.append(str(error))
    if left := {t.sighting: t.name for t in chases.values() if t.sighting and not bag.has_run_down(t.sighting)}:
        bag.hunt.problems.append(f"no time was left to run down the failure of {some_of(left.values(), 3)}")
    bag.hunt.seconds, bag.hunt.complete = round(time.monotonic() - start, 1), not bag.hunt.problems
    bag.write()


def _search(crew: Crew, bag: Bag, budget: Budget, chases: _Chases, advance: Advance) -> None:
    """Results are taken in the order of their batches, so the same graphs are tried on any number of cores."""
    steering, start = Steering(bag.hunt.seed), time.monotonic()
    batches: deque[Future[list[Trial]]] = deque()
    try:
        while (elapsed := time.monotonic() - start) < budget.seconds and bag.hunt.tried != budget.graphs:
            while len(batches) < _AHEAD:
                batches.append(crew.try_graphs(steering.next_batch()))
            if wait([batches[0]], _TICK).done:
                for trial in (_result(batches.popleft(), bag) or [])[
                    : budget.graphs and budget.graphs - bag.hunt.tried
                ]:
                    steering.tell(trial)
                    if bag.note(trial) and trial.sighting:
                        chases[crew.run_down(trial.name)] = trial
            _collect(chases, bag)
            bag.hunt.ways = steering.ways
            advance(*((bag.hunt.tried, budget.graphs) if budget.graphs else (int(elapsed), int(budget.seconds))))
    finally:
        crew.end_the_search()


def _collect(chases: _Chases, bag: Bag, *, in_order: bool = True) -> None:
    """In the order in which they began, so that of two alike it is always the same that is kept."""
    for chase in list(chases):
        if not chase.done():
            if in_order:
                return
            continue
        if isinstance(result := _result(chase, bag), Excuse):
            bag.excuse(result)
        elif result and (sighting := chases[chase].sighting):
            bag.add(sighting, result)
        del chases[chase]


def _result(future: Future[_Result], bag: Bag) -> _Result | None:
    try:
        return future.result()
    except StumbleError as error:
        bag.hunt.problems.append(str(error))
        return None
