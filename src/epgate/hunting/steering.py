"""Chooses the graphs to try: new ones in turn, and variants of those that reached something in a new way."""

import heapq
from itertools import count

from epgate.hunting.investigation import GraphResult

BATCH = 12
_DEEPEST = 4
_MOST_PARENTS = 2000


class Steering:
    """What it chooses depends on the seed and on what it has been told, and never on the clock."""

    def __init__(self, seed: int) -> None:
        self._fresh = (f"{seed}/{number}" for number in count())
        self._seen: set[int] = set()
        self._parents: list[tuple[int, int, str]] = []
        self.batches = self._told = 0

    @property
    def ways(self) -> int:
        return len(self._seen)

    def next_batch(self) -> list[str]:
        self.batches += 1
        if self.batches % 2 or not self._parents:
            return [next(self._fresh) for _ in range(BATCH)]
        parents = [heapq.heappop(self._parents)[2] for _ in self._parents[:2]]
        return [f"{parent}.{number}" for parent in parents for number in range(BATCH // 2)]

    def tell(self, tried: GraphResult) -> None:
        """Queues a graph for variants if it reached something new. Not one that fails: its variants would too."""
        novelty = len(tried.features - self._seen)
        self._seen |= tried.features
        self._told += 1
        if novelty and not tried.rough_signature and not tried.dismissal and tried.name.count(".") < _DEEPEST:
            heapq.heappush(self._parents, (-novelty, self._told, tried.name))
        if len(self._parents) > _MOST_PARENTS:
            self._parents = heapq.nsmallest(_MOST_PARENTS // 2, self._parents)
