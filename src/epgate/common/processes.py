"""Ends the processes that a command has started."""

import contextlib


def kill_descendants(of: int | None = None) -> None:
    """Kills the descendants of this process, or the process `of` together with its descendants.

    Parents go first, so that none lives to report the death of its child as a crash.
    """
    import psutil

    try:
        root = psutil.Process(of)
        doomed = [root] * (of is not None) + root.children(recursive=True)
    except psutil.Error:
        return
    for process in doomed:
        with contextlib.suppress(psutil.Error):
            process.kill()
