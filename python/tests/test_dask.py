"""juncture.dask on two worker processes, beside the same work in one process. Run these under .ci/isolate."""

import contextlib
import importlib.util
import itertools
import os
import signal
import socket
import tempfile
import threading
import unittest
from pathlib import Path
from unittest import mock

import juncture
import numpy as np
import pandas as pd
from common import load

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    raise unittest.SkipTest("Dask aims a socket at a public address, so this needs a network that has only loopback")
if not importlib.util.find_spec("distributed"):
    raise unittest.SkipTest("Dask distributed is not installed")

import juncture.dask as jd
from distributed import Client, LocalCluster


class Cluster(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cluster = LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs="CRITICAL"
        )
        cls.client = cls.enterClassContext(Client(cls.enterClassContext(cluster)))
        cls.asia, rng = load(), np.random.default_rng(1)
        complete = cls.asia.sample(6000, seed=1).astype(str)
        aged = complete.assign(age=(rng.normal(40, 9, 6000) + 15 * (complete["smoke"] == "yes")).round(1))
        cls.complete = cls.split("complete", complete, "parquet")
        cls.gaps = cls.split("gaps", complete.mask(rng.random(complete.shape) < 0.2), "csv")
        # Sorted, so that shards differ in their states and in their range of ages.
        cls.aged = cls.split("aged", aged.sort_values(["smoke", "age"]), "csv")

    @classmethod
    def split(cls, name, frame, form):
        """Return a table as one file, and as a folder of five."""
        whole, shards = cls.folder / f"{name}.{form}", cls.folder / name
        shards.mkdir()
        (shards / "_SUCCESS").touch()
        getattr(frame, f"to_{form}")(whole, index=False)
        for i, (start, end) in enumerate(itertools.pairwise([0, 500, 500, 2000, 4100, len(frame)])):
            getattr(frame[start:end], f"to_{form}")(shards / f"part{i}.{form}", index=False)
        return whole, shards

    def setUp(self):
        self.client.wait_for_workers(2, timeout=60)

    def assert_same(self, got, want, within=0.0):
        self.assertEqual(got.variables, want.variables)
        for name in want.variables:
            np.testing.assert_allclose(got.table(name), want.table(name), rtol=0, atol=within)
        for field in ("rows", "iterations", "score", "method", "optimal", "columns", "strengths"):
            self.assertEqual(vars(got.report).get(field), vars(want.report).get(field), field)

    @contextlib.contextmanager
    def killing(self, when):
        """Kill a worker while it has a task, in the first round for which when(number, tasks) holds."""
        ask, numbers, killed = jd._Crew._ask, itertools.count(), []
        pids = self.client.run(os.getpid)

        def fatal(crew, tasks):
            if when(next(numbers), tasks) and not killed:
                killed.append(tasks[0][0])
                os.kill(pids[killed[0]], signal.SIGSTOP)
                threading.Timer(0.3, os.kill, (pids[killed[0]], signal.SIGKILL)).start()
            return ask(crew, tasks)

        with mock.patch.object(jd._Crew, "_ask", fatal):
            yield
        self.assertEqual(len(killed), 1)
        self.assertNotIn(killed[0], self.client.nthreads())

    def test_counting_is_exact(self):
        whole, shards = self.complete
        self.assert_same(jd.fit(self.asia, shards, pseudo_count=0), self.asia.fit(whole, pseudo_count=0))

    def test_em(self):
        whole, shards = self.gaps
        got, want = jd.fit(self.asia, shards / "*.csv"), self.asia.fit(whole)
        self.assert_same(got, want, 1e-10)
        self.assertAlmostEqual(got.report.log_likelihood / want.report.log_likelihood, 1, 12)

    def test_em_outlives_a_worker_with_no_change(self):
        whole, shards = self.gaps
        with self.killing(lambda number, _: number == 3):
            got = jd.fit(self.asia, shards)
        self.assert_same(got, self.asia.fit(whole), 1e-10)
        self.assert_same(got, jd.fit(self.asia, shards))

    def test_rows_are_read_once(self):
        whole, shards = self.split("brief", pd.read_csv(self.gaps[0]), "csv")
        ask = jd._Crew._ask

        def ask_and_delete(crew, tasks):
            answers = ask(crew, tasks)
            self.assertEqual(len({worker for worker, *_ in tasks}), 2)
            for path in shards.iterdir():
                path.unlink()
            return answers

        with mock.patch.object(jd._Crew, "_ask", ask_and_delete):
            self.assert_same(jd.fit(self.asia, shards), self.asia.fit(whole), 1e-10)

    def test_search_agrees_on_states_and_bins(self):
        whole, shards = self.aged
        for options in ({}, {"method": "pc"}, {"method": "tan", "class_": "smoke", "discretize": "supervised"}):
            with self.subTest(**options):
                self.assert_same(jd.learn(shards, **options), juncture.learn(whole, **options))

    def test_search_fills_gaps_in_shards_of_mixed_formats(self):
        frame = pd.read_csv(self.gaps[0], usecols=["smoke", "lung", "bronc", "dysp"])
        frame["smoke"] = frame["smoke"].map({"yes": True, "no": False}).astype("boolean")
        whole, shards = self.split("mixed", frame.dropna(how="all"), "csv")
        pd.read_csv(shards / "part3.csv", dtype={"smoke": "boolean"}).to_parquet(shards / "part3.parquet")
        (shards / "part3.csv").unlink()
        self.assert_same(jd.learn(shards, method="hill-climbing"), juncture.learn(whole, method="hill-climbing"), 1e-8)

    def test_search_outlives_a_worker(self):
        whole, shards = self.aged
        with self.killing(lambda number, _: number == 5):
            got = jd.learn(shards, method="tabu")
        self.assert_same(got, juncture.learn(whole, method="tabu"))

    def test_bootstrap_outlives_a_worker(self):
        whole, shards = self.complete
        with self.killing(lambda _, tasks: len(tasks) == 12):
            got = jd.learn(shards, bootstrap=12)
        self.assert_same(got, juncture.learn(whole, bootstrap=12))
        self.assertTrue(got.report.strengths)

    def test_predict(self):
        for name, (whole, shards) in {"csv": self.gaps, "parquet": self.complete}.items():
            result = jd.predict(self.asia, shards, self.folder / f"from-{name}", "lung")
            self.assertEqual((result.cases, sorted(result.files[0].parent.iterdir())), (6000, result.files))
            got, want = pd.concat(map(pd.read_parquet, result.files)), self.asia.predict(whole, "lung")
            np.testing.assert_allclose(got["P(lung=yes)"], want["P(lung=yes)"], rtol=0, atol=1e-14)

    def test_a_fault_names_its_file_and_leaves_nothing(self):
        bad = self.folder / "bad.csv"
        bad.write_text("smoke,xray\nyes,no\nseldom,no\n")
        files, before = [self.gaps[0], bad], set(self.folder.iterdir())
        with self.assertRaisesRegex(juncture.InputError, r"bad\.csv:3.*seldom"):
            jd.fit(self.asia, files)
        with self.assertRaisesRegex(juncture.InputError, r"bad\.csv:3.*seldom"):
            jd.predict(self.asia, files, self.folder / "never", "lung")
        self.assertEqual(set(self.folder.iterdir()), before)

    def test_refusals(self):
        shards = self.gaps[1]
        with self.assertRaisesRegex(juncture.FileError, "exists already"):
            jd.predict(self.asia, shards, shards)
        with self.assertRaisesRegex(juncture.FileError, "no files"):
            jd.fit(self.asia, shards / "*.parquet")
        with self.assertRaisesRegex(juncture.InputError, "is a folder"):
            jd.learn(self.folder)
        with self.assertRaisesRegex(juncture.InputError, "hidden variables"):
            jd.learn(shards, hidden=True)
