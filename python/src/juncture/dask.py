"""Predict, fit and learn on a Dask cluster, from a table that is split into files.

The engine beside the client runs the algorithm, and those beside the workers hold the rows.
This module only carries messages between them. The other side is internal/cluster.
"""

import contextlib
import glob
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from distributed import Client, Future, fire_and_forget, get_client, get_worker

from . import _engine
from ._child import Child, Lost, Progress
from ._errors import FileError, InputError
from ._learning import request
from ._model import Model
from ._results import FitReport, LearnReport, Result
from ._sources import loads
from ._values import Names, named, names

__all__ = ["Files", "Predictions", "fit", "learn", "predict"]

Files = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
"""A folder, a pattern such as "cases/*.parquet", or a list of files. Each worker must see them at the same paths."""


class Predictions(Result):
    """Where predict has put its results: one of the files for each of the sources."""

    files: list[Path]
    sources: list[Path]
    cases: int
    impossible: int
    notes: list[str]


def fit(model: Model, files: Files, *, client: Client | None = None, **options: Any) -> Model:
    """Return a new model with tables fitted to all the files. The options are those of Model.fit."""
    fitted, report = _lead("cluster-fit", model, named(options), _paths(files), client or get_client())
    fitted.report = FitReport(report)
    return fitted


def learn(files: Files, *, client: Client | None = None, **options: Any) -> Model:
    """Learn a network's arcs and tables from all the files. The options are those of juncture.learn, but for hidden.

    With bootstrap, each replicate is a task, and each worker must have room for all rows.
    """
    learnt, report = _lead("cluster-learn", None, request(options), _paths(files), client or get_client())
    learnt.report = LearnReport(report)
    return learnt


def predict(
    model: Model,
    files: Files,
    output: str | os.PathLike[str],
    targets: Names | None = None,
    *,
    to: str = "parquet",
    missing: Names | None = None,
    client: Client | None = None,
    **options: Any,
) -> Predictions:
    """Answer each row of each file, into a new folder that appears only when it is complete.

    Options: impute, data_format, encoding, sheet.
    """
    client, paths, folder = client or get_client(), _paths(files), Path(output).resolve()
    if folder.exists():
        raise FileError(f"{folder} exists already: name a new folder for the results")
    fields = {**options, "targets": names(targets), "to": to, "missing": None if missing is None else names(missing)}
    digits = len(str(len(paths) - 1))
    parts = [f"{i:0{digits}}-{path.name.partition('.')[0]}.{to}" for i, path in enumerate(paths)]
    threads = max(1, sum(_threads(client).values()) // len(paths))
    # The model is a task of its own, so that it travels once to each worker and can be sent again.
    shared = client.submit(_same, model, pure=False)
    drafts = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    jobs = [
        fields | {"path": str(path), "output": str(drafts / part), "threads": threads}
        for path, part in zip(paths, parts, strict=True)
    ]
    futures = [client.submit(_predict, shared, job, pure=False) for job in jobs]
    try:
        results = client.gather(futures)
        (drafts / "whole").mkdir()  # without what a lost worker left half written
        for part in parts:
            (drafts / part).rename(drafts / "whole" / part)
        (drafts / "whole").rename(folder)
    finally:
        client.cancel(futures)
        shutil.rmtree(drafts, ignore_errors=True)
    return Predictions(
        {
            "files": [folder / part for part in parts],
            "sources": paths,
            "cases": sum(result["cases"] for result in results),
            "impossible": sum(result["impossible"] for result in results),
            "notes": list(dict.fromkeys(note for result in results for note in result["notes"])),
        }
    )


def _same(model: Model) -> Model:
    return model


def _predict(model: Model, fields: Mapping[str, Any]) -> Any:
    return model._call("cluster-predict", fields)[0]


def _paths(files: Files) -> list[Path]:
    if not isinstance(files, str | os.PathLike):
        paths = [Path(file) for file in files]
    elif Path(files).is_dir():
        # Writers of partitioned tables leave notes to themselves, such as _SUCCESS and .crc files.
        paths = sorted(path for path in Path(files).iterdir() if not path.name.startswith((".", "_")))
    elif Path(files).exists():
        paths = [Path(files)]
    else:
        paths = sorted(map(Path, glob.glob(os.fspath(files), recursive=True)))  # noqa: PTH207 (it may be absolute)
    if not paths:
        raise FileError(f"there are no files in {files!r}")
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder: name the files in it by a pattern, such as {str(path / '*')!r}")
    return [path.absolute() for path in paths]


def _lead(
    operation: str, model: Model | None, fields: Mapping[str, Any], paths: list[Path], client: Client
) -> tuple[Model, dict[str, Any]]:
    """Run a job from round to round, and return its model and its report."""
    crew = _Crew(client, paths)

    def work(child: Child) -> Any:
        subject = model._name_in(child) if model else ""
        job = child.call(operation, subject, {**fields, "paths": list(crew.paths.values())})[0]
        answers: list[bytes] = []
        passes, told = 0, time.monotonic()
        try:
            while "model" not in (step := child.call("cluster-step", job, {}, answers)[0]):
                answers = crew.run_pass(step["pass"]) if "pass" in step else crew.run_tasks(step["tasks"])
                passes += 1
                if _engine._progress and time.monotonic() > told + 0.25:
                    told = time.monotonic()
                    _engine._progress(Progress("passes", passes, 0))
            return step
        finally:
            if _engine._progress:
                _engine._progress(None)
            with contextlib.suppress(Lost):
                child.call("release", job, {})

    try:
        step = _engine.run(work)
    except BaseException:
        fire_and_forget(crew.dismiss())  # after Ctrl-C a pass may still be running
        raise
    client.gather(crew.dismiss())
    return loads(step["model"], "json"), step["report"]


def _threads(client: Client) -> dict[str, int]:
    """Return each worker's number of threads, once there is a worker."""
    while not (threads := client.nthreads()):
        client.wait_for_workers(1)
    return dict(threads)


class _Store(_engine.Resident):
    """A job's rows in one worker's engine. A copy is empty, and reads whatever files it is asked about."""

    def _install(self, child: Child) -> str:
        return str(child.call("cluster-worker", "", {})[0])

    def answer(self, question: str, paths: Mapping[int, str]) -> tuple[str, bytes]:
        """Return the address of the worker that answers, and its answer."""
        worker = get_worker()
        # Dask does not see the engine's memory, so the engine keeps to a share of the limit by itself.
        room = (worker.memory_manager.memory_limit or 0) // 2
        fields = {"question": question, "paths": paths, "threads": worker.state.nthreads, "max_bytes": room}
        return worker.address, bytes(self._call("cluster-answer", fields)[1])

    def empty(self) -> None:
        if self._home:
            (child, name), self._home = self._home, None
            with contextlib.suppress(Lost):
                child.call("release", name, {})


class _Crew:
    """The workers of one job, and the shards that each keeps."""

    def __init__(self, client: Client, paths: list[Path]) -> None:
        self.paths = {shard: str(path) for shard, path in enumerate(paths)}
        self._sizes = [path.stat().st_size for path in paths]
        self._client = client
        self._threads: dict[str, int] = {}
        self._stores: dict[str, Future[_Store]] = {}
        self._shards: dict[str, dict[int, str]] = {}
        self._is_settled = False

    def _submit(self, worker: str, *call: Any) -> Future[Any]:
        # Another worker may step in, so that a task outlives the one that it was meant for.
        future: Future[Any] = self._client.submit(*call, workers=[worker], allow_other_workers=True, pure=False)
        return future

    def _settle(self) -> None:
        """Deal out the shards that have no living worker, largest first. The others stay where they are."""
        self._threads = _threads(self._client)
        for lost in self._stores.keys() - self._threads.keys():
            fire_and_forget(self._client.submit(_Store.empty, self._stores.pop(lost), pure=False))
        for worker in self._threads.keys() - self._stores.keys():
            self._stores[worker] = self._submit(worker, _Store)
        self._shards = {worker: self._shards.get(worker, {}) for worker in sorted(self._threads)}
        load = {worker: sum(self._sizes[shard] for shard in own) for worker, own in self._shards.items()}
        homeless = set(self.paths).difference(*self._shards.values())
        for shard in sorted(homeless, key=lambda shard: -self._sizes[shard]):
            worker = min(load, key=lambda worker: (load[worker] + self._sizes[shard]) / self._threads[worker])
            self._shards[worker][shard] = self.paths[shard]
            load[worker] += self._sizes[shard]

    def run_pass(self, question: str) -> list[bytes]:
        """Put a question to every shard, with one task for each worker."""
        if not self._is_settled:
            self._settle()
        return self._ask([(worker, question, own) for worker, own in self._shards.items() if own])

    def run_tasks(self, questions: list[str]) -> list[bytes]:
        """Put each question to one worker, with all the files."""
        self._settle()
        slots = [worker for worker, threads in self._threads.items() for _ in range(threads)]
        return self._ask([(slots[i % len(slots)], question, self.paths) for i, question in enumerate(questions)])

    def _ask(self, tasks: list[tuple[str, str, dict[int, str]]]) -> list[bytes]:
        futures = [self._submit(worker, _Store.answer, self._stores[worker], *rest) for worker, *rest in tasks]
        try:
            replies = self._client.gather(futures)
        except BaseException:
            self._client.cancel(futures)
            raise
        self._is_settled = all(task[0] == reply[0] for task, reply in zip(tasks, replies, strict=True))
        return [answer for _, answer in replies]

    def dismiss(self) -> list[Future[None]]:
        """Start to free the workers' rows."""
        stores, self._stores = self._stores, {}
        return [self._submit(worker, _Store.empty, store) for worker, store in stores.items()]
