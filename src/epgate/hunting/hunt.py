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
from epgate.hunting.finding_store import FindingStore
from epgate.hunting.investigation import GraphResult, ReducedFinding
from epgate.hunting.oracles import Dismissal
from epgate.hunting.pool import HuntPool, InternalError
from epgate.hunting.steering import Steering
from epgate.reports.text import some_of

# Batches are chosen this far ahead of the results that steer them, however many processes there are.
_AHEAD = 16
_MOST_EMPTY_BATCHES = 100
_SECONDS_TO_FINISH = 120
_TICK = 0.2

_Result = TypeVar("_Result")
_Investigations = dict[Future[ReducedFinding | Dismissal], GraphResult]


@dataclass(frozen=True)
class Budget:
    seconds: float
    graphs: int | None


def hunt(pool: HuntPool, store: FindingStore, budget: Budget, advance: Advance) -> None:
    """Searches within the budget. However it ends, `store` has what was found, and says what was left undone."""
    start, investigations = time.monotonic(), _Investigations()
    with closing(pool):
        try:
            _search(pool, store, budget, investigations, advance)
            end = time.monotonic() + _SECONDS_TO_FINISH
            while investigations and time.monotonic() < end:
                wait(investigations, _TICK)
                _collect(investigations, store)
            _collect(investigations, store, in_order=False)
        except KeyboardInterrupt:
            store.hunt.problems.append("interrupted")
        except BrokenProcessPool:
            store.hunt.problems.append("a hunting process died")
        except EpgateError as error:
            store.hunt.problems.append(str(error))
    open_ones = {tried.rough_signature: tried.name for tried in investigations.values() if tried.rough_signature}
    if left := [name for signature, name in open_ones.items() if not store.has_investigated(signature)]:
        store.hunt.problems.append(f"no time was left to investigate the failure of {some_of(left, 3)}")
    store.hunt.seconds, store.hunt.complete = round(time.monotonic() - start, 1), not store.hunt.problems
    store.write()


def _search(
    pool: HuntPool, store: FindingStore, budget: Budget, investigations: _Investigations, advance: Advance
) -> None:
    """Tries batches of graphs. Results are taken in order, so the same graphs are tried on any number of cores."""
    steering, start = Steering(store.hunt.seed), time.monotonic()
    batches: deque[Future[list[GraphResult]]] = deque()
    try:
        while (elapsed := time.monotonic() - start) < budget.seconds and store.hunt.tried != budget.graphs:
            while len(batches) < _AHEAD:
                batches.append(pool.try_graphs(steering.next_batch()))
            if wait([batches[0]], _TICK).done:
                for tried in (_result(batches.popleft(), store) or [])[
                    : budget.graphs and budget.graphs - store.hunt.tried
                ]:
                    steering.tell(tried)
                    if store.note(tried) and tried.rough_signature:
                        investigations[pool.investigate(tried.name)] = tried
            if not store.hunt.tried and steering.batches > _MOST_EMPTY_BATCHES:
                raise EpgateError("no graph can be made of the chosen recipes, which are too large or hold NaN")
            _collect(investigations, store)
            store.hunt.ways = steering.ways
            advance(*((store.hunt.tried, budget.graphs) if budget.graphs else (int(elapsed), int(budget.seconds))))
    finally:
        pool.end_the_search()


def _collect(investigations: _Investigations, store: FindingStore, *, in_order: bool = True) -> None:
    """Stores finished investigations in the order in which they began, so the same of two alike is always kept."""
    for investigation in list(investigations):
        if not investigation.done():
            if in_order:
                return
            continue
        if isinstance(result := _result(investigation, store), Dismissal):
            store.dismiss(result)
        elif result and (rough_signature := investigations[investigation].rough_signature):
            store.add(rough_signature, result)
        del investigations[investigation]


def _result(future: Future[_Result], store: FindingStore) -> _Result | None:
    try:
        return future.result()
    except InternalError as error:
        store.hunt.problems.append(str(error))
        return None
