"""The processes that hunt, each with an investigator and a worker of its own."""

import ctypes
import gc
import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any

from epgate.common.errors import EpgateError
from epgate.common.processes import kill_descendants
from epgate.common.vocabulary import FEW_COLLECTIONS
from epgate.hunting.investigation import GraphResult, Investigator, ReducedFinding
from epgate.hunting.oracles import Dismissal, HuntTarget
from epgate.triage.causes.known_causes import KnownCase

_investigator: Investigator
_search_is_over: ctypes.c_bool


class InternalError(Exception):
    """A fault of our own on one graph. The hunt goes on, but cannot be green."""


class HuntPool:
    def __init__(self, size: int, target: HuntTarget, origins: Sequence[str], known: Sequence[KnownCase]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="epgate-", ignore_cleanup_errors=True)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        context = multiprocessing.get_context("spawn")
        self._search_is_over = context.RawValue(ctypes.c_bool, False)
        arguments = (self._scratch.name, self._search_is_over, target, origins, known)
        self._pool = ProcessPoolExecutor(size, context, _begin, arguments)

    def try_graphs(self, names: Sequence[str]) -> Future[list[GraphResult]]:
        return self._pool.submit(_call, "try_graphs", names)

    def investigate(self, name: str) -> Future[ReducedFinding | Dismissal]:
        return self._pool.submit(_call, "investigate", name)

    def end_the_search(self) -> None:
        """Makes waiting batches return nothing. Cancelling them would print a traceback on Python 3.11."""
        self._search_is_over.value = True

    def close(self) -> None:
        """Kills the processes, whatever they are doing."""
        for child in multiprocessing.active_children():
            kill_descendants(child.pid)
        self._pool.shutdown(cancel_futures=True)
        self._scratch.cleanup()


def _begin(
    scratch: str, is_over: ctypes.c_bool, target: HuntTarget, origins: Sequence[str], known: Sequence[KnownCase]
) -> None:
    global _investigator, _search_is_over
    _search_is_over = is_over
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # ONNX's checker warns there of each experimental op
    gc.set_threshold(FEW_COLLECTIONS)
    tempfile.tempdir = scratch
    threading.Thread(target=_die_with_the_parent, daemon=True).start()
    _investigator = Investigator(target, origins, known)


def _die_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(method: str, argument: object) -> Any:
    if method == "try_graphs" and _search_is_over:
        return []
    try:
        return getattr(_investigator, method)(argument)
    except EpgateError as error:  # of which not every kind survives pickling
        raise EpgateError(str(error)) from None
    except Exception as error:
        raise InternalError(f"epgate itself failed on the graph {argument}: {error!r}") from None
