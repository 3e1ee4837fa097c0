"""Print, as JSON, the least milliseconds that pyAgrum takes to load each file, or null if it cannot.

Usage: read_pyagrum.py NETWORK...
"""

import json
import sys
from time import perf_counter

import pyagrum as gum


def load(path: str) -> float | None:
    times: list[float] = []
    while len(times) < 20 and sum(times) < 0.1:
        start = perf_counter()
        try:
            gum.loadBN(path)
        except gum.GumException:
            return None
        times.append(perf_counter() - start)
    return 1e3 * min(times)


if __name__ == "__main__":
    print(json.dumps([load(path) for path in sys.argv[1:]]))
