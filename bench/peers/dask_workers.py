"""Time EM on local clusters of one and of two workers. Usage, under .ci/isolate: dask_workers.py MODEL FOLDER"""

import json
import socket
import sys
import time
from pathlib import Path

import juncture
import juncture.dask
from distributed import Client, LocalCluster

ITERATIONS = 20


def measure(model: juncture.Model, folder: Path, client: Client) -> dict[str, float]:
    def fit(files: Path, most: int) -> tuple[float, int]:
        """Return the seconds and the iterations."""
        began = time.perf_counter()
        report = juncture.dask.fit(model, files, client=client, runs=1, max_iterations=most, tolerance=1e-300).report
        assert isinstance(report, juncture.FitReport)
        return time.perf_counter() - began, report.iterations

    few = folder.with_suffix(".csv")
    fit(few, 1)  # starts an engine
    idle, rounds = fit(few, ITERATIONS)
    (brief, _), (whole, iterations) = fit(folder, 1), fit(folder, ITERATIONS)
    return {
        "whole": whole,
        "iterations": iterations,
        "pass": (whole - brief) / (iterations - 1),
        "floor": idle / (rounds + 1),
    }


def main() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("Dask aims a socket at a public address: run this under .ci/isolate")
    model, results = juncture.load(sys.argv[1]), []
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        for workers in (1, 2):
            cluster.scale(workers)
            client.wait_for_workers(workers)
            client.run(juncture.configure, threads=1)
            results.append(measure(model, Path(sys.argv[2]), client))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
