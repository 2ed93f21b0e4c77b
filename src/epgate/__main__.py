"""Starts the command. An interrupt waits until the command is loaded, which can then end as it does at any time."""

import signal


def main() -> None:
    held: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: held.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }

    def release() -> None:
        signal.signal(signal.SIGINT, handlers[signal.SIGINT])
        for number in held:
            signal.raise_signal(number)

    from epgate import cli

    cli.main(release)


if __name__ == "__main__":
    main()
