"""Time hmmlearn on the model and the symbols that bench/sequences.go writes, and print the result as JSON."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from hmmlearn.hmm import CategoricalHMM


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem", type=Path)
    problem = json.loads(parser.parse_args().problem.read_text())
    before, transitions, emissions = (np.array(table) for table in problem["tables"])
    states = len(before)
    model = CategoricalHMM(states, implementation="scaling")  # faster than its default
    model.transmat_, model.emissionprob_ = transitions.reshape(states, -1), emissions.reshape(states, -1)
    model.startprob_ = before @ model.transmat_
    symbols = np.array(problem["symbols"]).reshape(-1, 1)

    nanos: list[float] = []
    for task in (model.score, model.predict_proba, model.decode):
        seconds: list[float] = []
        while len(seconds) < 3 and sum(seconds) < 1:
            start = time.process_time()
            task(symbols)
            seconds.append(time.process_time() - start)
        nanos.append(1e9 * min(seconds) / len(symbols))
    print(json.dumps({"ns": nanos, "log_evidence": model.score(symbols)}))


if __name__ == "__main__":
    main()
