"""Put one question of bench/interfaces.go to the Python package, and print its least CPU time as JSON."""

import json
import os
import sys
import time
from pathlib import Path

from time_package import juncture


def spent() -> float:
    """The CPU time of this process and its engine or, if the system will not tell that, the time that has passed."""
    if sys.platform != "linux":
        return time.perf_counter()
    return time.process_time() + time.clock_gettime(~juncture._engine._current().process.pid << 3 | 2)


def main() -> None:
    os.environ["JUNCTURE_BINARY"], question = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
    juncture.configure(threads=1)
    ask = getattr(juncture.load(question["model"]) if question["model"] else juncture, question["operation"])
    tables = [question["table"]] if question["table"] else []
    times = []
    for findings in question["cases"]:
        fields = (question["fields"] or {}) | ({"evidence": findings} if findings else {})
        before = spent()
        ask(*tables, **fields)
        times.append(spent() - before)
    print(json.dumps({"ms": 1e3 * min(times[1:])}))


if __name__ == "__main__":
    main()
