"""Spare Python's cycle collector work that would find nothing."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar


def collect_rarely() -> None:
    """Call when start-up is over. What it made lives to the end, and need not be scanned again."""
    gc.freeze()
    gc.set_threshold(10_000, 5, 20)
    gc.enable()


P = ParamSpec("P")
T = TypeVar("T")


def collection_paused(function: Callable[P, T]) -> Callable[P, T]:
    """For code that makes many objects and keeps them all, where it is a fifth of the time."""

    @wraps(function)
    def paused(*args: P.args, **kwargs: P.kwargs) -> T:
        collecting = gc.isenabled()
        gc.disable()
        try:
            return function(*args, **kwargs)
        finally:
            if collecting:
                gc.enable()

    return paused
