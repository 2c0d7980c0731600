import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event


@contextmanager
def stop_on_signals() -> Iterator[Event]:
    """Gives an event that the first SIGINT or SIGTERM sets. A second has its usual effect."""
    stop = Event()
    former = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def finish(*_: object) -> None:
        for number, handler in former.items():
            signal.signal(number, handler)
        stop.set()

    for number in former:
        signal.signal(number, finish)
    try:
        yield stop
    finally:
        finish()
