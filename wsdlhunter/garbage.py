"""Tune the cycle collector for a process that crawls."""

import gc


def collect_rarely() -> None:
    """Call when start-up is over. What it made lives to the end, and need not be scanned again."""
    gc.freeze()
    gc.set_threshold(10_000, 5, 20)
    gc.enable()
