"""python -m benchmarks [NAME...]"""

import pkgutil
import sys
from importlib import import_module

import benchmarks

names = [each.name for each in pkgutil.iter_modules(benchmarks.__path__) if each.name[0] != "_"]
wanted, sys.argv[1:] = sys.argv[1:], []
if unknown := set(wanted) - set(names):
    sys.exit(f"No benchmark {', '.join(sorted(unknown))}. There are: {', '.join(names)}.")
for name in wanted or names:
    print(f"\n== {name}", flush=True)
    import_module(f"benchmarks.{name}").main()
