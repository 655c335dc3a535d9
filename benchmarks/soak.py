"""Four nights of outages, redirects and kills must leave the catalog of four quiet ones."""

import os
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.soak import soak

SERVICES, NIGHTS, KILLS = 1500, 4, 100


def main() -> None:
    seed, started = int(os.environ.get("SOAK_SEED") or random.randrange(10**6)), time.monotonic()
    print(f"SOAK_SEED={seed}", flush=True)
    with TemporaryDirectory() as folder:
        tally = soak(Path(folder), SERVICES, NIGHTS, KILLS, seed)
    endured = ", ".join(f"{count:,} {name}" for name, count in tally.items())
    print(
        f"{SERVICES:,} services, {NIGHTS} nights, {endured}: the catalogs and bundles are equal "
        f"({time.monotonic() - started:.0f} s)"
    )
