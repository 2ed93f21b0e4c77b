"""Starts the command. A signal waits until the command is loaded, which can then end as it does at any time."""

import signal


def main() -> None:
    numbers = (getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name))
    # Under `nohup`, or in a shell's background, one is ignored and must stay so.
    heeded = [number for number in numbers if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN]
    held: list[int] = []
    for number in heeded:
        signal.signal(number, lambda number, _: held.append(number))

    def release() -> None:
        """A cancelled CI job and a closed terminal must stop an install and clean up just as Ctrl-C does."""
        for number in heeded:
            signal.signal(number, signal.default_int_handler)
        if held:
            raise KeyboardInterrupt

    from epgate import cli

    cli.main(release)


if __name__ == "__main__":
    main()
