"""Runs every benchmark, or those named: python -m benchmarks [NAME ...]"""

import sys
from importlib import import_module
from pkgutil import iter_modules

from .tools import HERE

# A module lists its benchmarks in ALL.
MODULES = [import_module(f".{name}", __package__) for _, name, _ in iter_modules([str(HERE)]) if name != "__main__"]
BENCHMARKS = {benchmark.__name__: benchmark for module in MODULES for benchmark in getattr(module, "ALL", [])}

if __name__ == "__main__":
    if unknown := [name for name in sys.argv[1:] if name not in BENCHMARKS]:
        sys.exit(f"unknown benchmark {unknown[0]}: choose from {', '.join(BENCHMARKS)}")
    for name in sys.argv[1:] or BENCHMARKS:
        for line in BENCHMARKS[name]():
            print(f"{name}: {line}", flush=True)
