"""Spreads the work on the corpus over the cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from epgate.common.errors import EpgateError
from epgate.common.machine import usable_cores
from epgate.common.processes import kill_descendants

_MOST_PROCESSES = 12  # each holds NumPy, ONNX and a case

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def process_count(tasks: int) -> int:
    return min(usable_cores(), tasks, _MOST_PROCESSES)


def in_parallel(work: Callable[[_Task], _Result], tasks: Sequence[_Task]) -> Iterator[tuple[_Task, _Result]]:
    """Yields each task with its result, as they end. A single task, or a single core, takes no other process."""
    if process_count(len(tasks)) < 2:
        yield from ((task, work(task)) for task in tasks)
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for the new processes, which fill the cores as it is
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(process_count(len(tasks)), multiprocessing.get_context("spawn"), _start) as pool:
        try:
            futures = {pool.submit(_guarded, work, task): task for task in tasks}
            yield from ((futures[future], future.result()) for future in as_completed(futures))
        except BrokenProcessPool:
            raise EpgateError("a process that worked on the cases was killed, perhaps for lack of memory") from None
        except BaseException:
            for process in set(multiprocessing.active_children()) - others:
                kill_descendants(process.pid)
            raise


def _guarded(work: Callable[[_Task], _Result], task: _Task) -> _Result:
    """Runs a task. An error of ours travels back as its message, since its subclasses do not survive pickling."""
    try:
        return work(task)
    except EpgateError as error:
        raise EpgateError(str(error)) from None


def _start() -> None:
    """Leaves Ctrl-C to the parent, and ends this process when the parent ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        kill_descendants()
        os._exit(1)
