"""Time pyAgrum's exact inference at its best, and print a JSON list of timings.

    infer_pyagrum.py marginals alarm.bif.gz cases.jsonl

Each engine and thread count runs in a process of its own, and the best time of any is kept. One engine object
serves all cases. The cost of the Python calls that fetch posteriors is measured and subtracted.
"""

import argparse
import gzip
import json
import multiprocessing
import re
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, field
from itertools import product
from pathlib import Path
from time import perf_counter

import pyagrum as gum

ENGINES = ("LazyPropagation", "ShaferShenoyInference")
THREADS = (1, 2)
TARGETS = 5
MOST_BYTES = 8 << 30  # of address space for one variant

Case = list[tuple[int, int]]  # node and state


@dataclass
class Timing:
    ms: float
    cases: int = 1
    target: str = ""
    posterior: list[float] = field(default_factory=list)


class Variant:
    """One engine at one thread count, with the network loaded."""

    def __init__(self, args: argparse.Namespace, engine: str, threads: int) -> None:
        gum.setNumberOfThreads(threads)
        self.budget: float = args.budget
        self.engine, self.threads = engine, threads
        with tempfile.TemporaryDirectory() as folder:
            plain = Path(folder, args.network.stem)
            text, aliases = alias_odd_states(gzip.decompress(args.network.read_bytes()).decode())
            plain.write_text(text)
            start = perf_counter()
            self.bn = gum.loadBN(str(plain))
            self.load_seconds = perf_counter() - start
        self.order: list[int] = list(self.bn.topologicalOrder())
        self.cases: list[Case] = [
            [
                (self.bn.idFromName(name), self.bn.variable(name).labels().index(aliases.get(state, state)))
                for name, state in json.loads(line)["evidence"].items()
            ]
            for line in args.cases.read_text().splitlines()
        ]

    def start(self) -> gum.LazyPropagation:
        ie = getattr(gum, self.engine)(self.bn)
        ie.setNumberOfThreads(self.threads)
        return ie

    def loop(self, ie: gum.LazyPropagation, nodes: list[int], budget: float) -> Timing:
        """Answer the first case untimed, then as many of the others as the budget allows."""
        query(ie, self.cases[0], nodes)
        seconds, count = 0.0, 0
        for case in self.cases[1:]:
            seconds, count = seconds + query(ie, case, nodes), count + 1
            if seconds > budget:
                break
        return Timing(1e3 * seconds / count, count)

    def cold(self) -> list[Timing]:
        start = perf_counter()
        ie = self.start()
        return [Timing(1e3 * (self.load_seconds + perf_counter() - start + query(ie, self.cases[0], self.order)))]

    def marginals(self) -> list[Timing]:
        return [self.loop(self.start(), self.order, self.budget)]

    def targets(self) -> list[Timing]:
        timings = []
        for i in range(1, TARGETS + 1):
            node, ie = self.order[i * len(self.order) // (TARGETS + 1)], self.start()
            ie.eraseAllTargets()
            ie.addTarget(node)
            timing = self.loop(ie, [node], self.budget / 2)
            timing.target, timing.posterior = self.bn.variable(node).name(), ie.posterior(node).tolist()
            timings.append(timing)
        return timings


TASKS: dict[str, Callable[[Variant], list[Timing]]] = {
    task.__name__: task for task in (Variant.cold, Variant.marginals, Variant.targets)
}


def alias_odd_states(bif: str) -> tuple[str, dict[str, str]]:
    """Rename the states that pyAgrum refuses, such as "Asy/Patch" or ">=7.5"."""
    word = re.compile(r"[^\s,(){};]+")
    declared = ",".join(re.findall(r"discrete\s*\[[^]]*\]\s*\{([^}]*)\}", bif))
    odd = sorted({state for state in word.findall(declared) if re.search(r"[-/<>=+]", state)})
    aliases = {state: f"alias_{i}" for i, state in enumerate(odd)}
    return word.sub(lambda m: aliases.get(m[0], m[0]), bif) if aliases else bif, aliases


def query(ie: gum.LazyPropagation, case: Case, nodes: list[int]) -> float:
    """Return the seconds that the posteriors of the nodes take."""
    start = perf_counter()
    ie.eraseAllEvidence()
    for node, state in case:
        ie.addEvidence(node, state)
    ie.makeInference()
    for node in nodes:
        ie.posterior(node)
    middle = perf_counter()
    for node in nodes:  # cached by now: this is the cost of the calls alone
        ie.posterior(node)
    return (middle - start) - (perf_counter() - middle)


def measure(args: argparse.Namespace, engine: str, threads: int) -> list[Timing]:
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    return TASKS[args.task](Variant(args, engine, threads))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("network", type=Path, help="gzipped BIF")
    parser.add_argument("cases", type=Path, help='a line of {"evidence": {variable: state}} for each')
    parser.add_argument("--budget", type=float, default=1, help="seconds after which a loop stops")
    args = parser.parse_args()

    variants: list[list[Timing]] = []
    for engine, threads in product(ENGINES, THREADS):
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            try:
                variants.append(pool.submit(measure, args, engine, threads).result())
            except Exception as error:  # out of memory, as a rule
                print(f"{engine} on {threads} threads: {error!r}", file=sys.stderr)
    if not variants:
        sys.exit("no variant of pyAgrum finished")
    print(json.dumps([asdict(min(rivals, key=lambda timing: timing.ms)) for rivals in zip(*variants, strict=True)]))


if __name__ == "__main__":
    main()
