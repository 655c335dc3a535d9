"""Run a generator for each of many tasks, on every core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from wsdlhunter.errors import UserError

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def spread(work: Callable[[T], Iterable[R]], tasks: Sequence[T], processes: int) -> Iterator[R]:
    """Yield all that `work` yields. A process waits while its results are not being taken."""
    if min(processes, len(tasks)) < 2:
        for task in tasks:
            yield from work(task)
        return
    # A forked process would share the parent's database connections and locks.
    context, waiting = multiprocessing.get_context("spawn"), list(reversed(tasks))
    children, busy = [], []
    try:
        for _ in range(min(processes, len(tasks))):
            ours, theirs = context.Pipe()
            children.append(context.Process(target=_serve, args=(theirs, work), daemon=True))
            children[-1].start()
            theirs.close()
            ours.send(waiting.pop())
            busy.append(ours)
        while busy:
            ready = wait(busy)
            for pipe in [each for each in busy if each in ready]:
                result = pipe.recv()
                if isinstance(result, UserError):
                    raise result
                if result is not None:
                    yield result
                elif waiting:
                    pipe.send(waiting.pop())
                else:
                    busy.remove(pipe)
    except (EOFError, ConnectionError):
        raise UserError(
            "A worker process ended early, perhaps for want of memory. "
            "Run the command again: it goes on from where it stopped."
        ) from None
    finally:
        for child in children:
            child.kill()
            child.join()


def _serve(pipe: Connection, work: Callable[[T], Iterable[R]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops its children.
    threading.Thread(target=_die_with_parent, daemon=True).start()
    try:
        while True:
            try:
                for result in work(pipe.recv()):
                    pipe.send(result)
                pipe.send(None)
            except UserError as error:
                pipe.send(error)
    except (EOFError, ConnectionError):
        return


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
