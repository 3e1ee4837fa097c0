import doctest
import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from xml.etree import ElementTree

import juncture
import numpy as np
import pandas as pd
from common import EXAMPLES, LUNG, SEEN, load, lung


def command(*arguments):
    return json.loads(subprocess.check_output([sys.executable, "-m", "juncture", *arguments, "--json"], cwd=EXAMPLES))


def timeless(fields):
    return {key: value for key, value in fields.items() if not key.endswith("_seconds")}


class Questions(unittest.TestCase):
    def test_answers_are_those_of_the_command_line(self):
        seen = ["-e", "smoke=yes", "-e", "xray=yes"]
        for result, arguments in [
            (load().map(SEEN, ["lung", "tub"]), ["map", "asia.bif", *seen, "--over", "lung", "--over", "tub"]),
            (load("oil.yaml").decide(risk_profile=True), ["decide", "oil.yaml", "--risk-profile"]),
            (load("party-or-friend-tree.yaml").decide(), ["decide", "party-or-friend-tree.yaml"]),
            (load("maintenance.yaml").plan(discount=0.9), ["plan", "maintenance.yaml", "--discount", "0.9"]),
            (load("tiger.pomdp").plan(), ["plan", "tiger.pomdp"]),
        ]:
            with self.subTest(arguments):
                rounded = [
                    json.loads(json.dumps(timeless(fields)), parse_float=lambda x: round(float(x), 9))
                    for fields in (result.to_dict(), command(*arguments))
                ]
                self.assertEqual(*rounded)
                self.assertIn("<table>", result._repr_html_())
                self.assertEqual(pickle.loads(pickle.dumps(result)).to_dict(), result.to_dict())

    def test_explain(self):
        result = load().explain("lung", SEEN, state="yes")
        self.assertAlmostEqual(result.probability, LUNG, 12)
        without = {finding["variable"]: finding["without"] for finding in result.influence["findings"]}
        self.assertAlmostEqual(without["xray"], 0.1)
        self.assertIsNone(result.tuning)

    def test_evidence_as_python_holds_it(self):
        asia = load()
        row = pd.Series({**SEEN, "dysp": None, "asia": np.nan, "tub": pd.NA})
        self.assertAlmostEqual(asia.infer(row).marginals["lung"]["yes"], LUNG, 12)
        for weights in ([3, 1], np.array([3.0, 1.0]), {"no": 1, "yes": 3}, pd.Series({"no": 1, "yes": 3})):
            self.assertAlmostEqual(asia.infer(likelihood={"smoke": weights}).marginals["smoke"]["yes"], 0.75)
        self.assertAlmostEqual(asia.infer(do={"lung": "yes"}).marginals["smoke"]["yes"], 0.5)

        model = juncture.build(
            {7: {"states": [0, 1], "table": "uniform"}, "b": {"states": [False, True], "table": "uniform"}}
        )
        for evidence in ({7: 1, "b": True}, {"7": 1.0, "b": np.True_}, {np.int64(7): np.float32(1), "b": "true"}):
            self.assertEqual(model.map(evidence).assignment, {"7": "1", "b": "true"})

        model = juncture.build({"b": {"states": ["False", "True"], "table": "uniform"}})
        self.assertEqual(model.map({"b": True}).assignment, {"b": "True"})

    def test_errors(self):
        asia = load()
        with self.assertRaisesRegex(juncture.InputError, 'no variable is named "smok"'):
            asia.infer({"smok": "yes"})
        with self.assertRaisesRegex(ValueError, 'unknown field "metod"'):
            asia.infer(metod="hugin")
        with self.assertRaisesRegex(juncture.InputError, "must be for its states"):
            asia.infer(likelihood={"smoke": {"yes": 1}})
        with self.assertRaisesRegex(juncture.InputError, "plan does not take"):
            asia.plan()
        with self.assertRaises(juncture.ImpossibleError) as caught:
            asia.infer({"lung": "yes", "either": "no", "asia": "no"})
        self.assertEqual(len(pickle.loads(pickle.dumps(caught.exception)).conflict), 2)
        with self.assertRaises(juncture.InputError) as caught:
            juncture.loads("format: 1\nvariables:\n  a: {states: [x, y], table: [1, 1]}")
        self.assertEqual(caught.exception.line, 3)
        with self.assertRaises(FileNotFoundError):
            load("none.bif")
        self.assertAlmostEqual(lung(asia), LUNG, 12)

    def test_queries_need_no_pandas(self):
        script = "import juncture, sys; juncture.load('asia.bif').infer(); assert 'numpy' not in sys.modules"
        subprocess.run([sys.executable, "-c", script], cwd=EXAMPLES, check=True)


class Making(unittest.TestCase):
    def test_an_array_has_an_axis_for_each_parent(self):
        table = np.random.default_rng(1).dirichlet([1, 1], (2, 3))
        variables = {
            "c": {"states": ["x", "y"], "parents": ["a", "b"], "table": table},
            "a": {"states": ["p", "q"], "table": [0.5, 0.5]},
            "b": {"states": ["r", "s", "t"], "table": {"r": 0.5, "t": 0.5}},
        }
        model = juncture.build(variables, name="three")
        self.assertAlmostEqual(model.infer({"a": "q", "b": "t"}).marginals["c"]["y"], table[1, 2, 1])
        self.assertAlmostEqual(model.table("c").loc[("q", "r"), "x"], table[1, 0, 0])
        self.assertEqual((model.title, model.arcs), ("three", [("a", "c"), ("b", "c")]))

        variables["c"]["table"] = table.transpose(1, 0, 2)
        with self.assertRaisesRegex(juncture.InputError, "has 3 entries"):
            juncture.build(variables)
        variables["c"]["table"] = 2 * table
        with self.assertRaisesRegex(juncture.InputError, r"^[^:]*sums to 2"):
            juncture.build(variables)

    def test_save(self):
        asia = load()
        with tempfile.TemporaryDirectory() as folder:
            self.addCleanup(os.chdir, Path.cwd())
            os.chdir(folder)  # where the child is not
            for name in ("a.yaml", "a.XDSL", "a.bif.gz"):
                asia.save(name)
                self.assertAlmostEqual(lung(juncture.load(name)), LUNG, 12)
            with self.assertWarns(juncture.JunctureWarning) as caught:
                asia.save("a.uai")
            self.assertEqual(caught.filename, __file__)
            with self.assertRaises(juncture.InputError):
                load("oil.yaml").save("a.bif.gz")
            self.assertEqual(juncture.load("a.bif.gz").kind, "bayesian")
            with self.assertRaises(OSError):
                asia.save("nowhere/a.bif")
            os.chdir(EXAMPLES)


class Showing(unittest.TestCase):
    def test_every_example_shows_itself(self):
        for path in EXAMPLES.glob("*.yaml"):
            with self.subTest(path.name):
                model = juncture.load(path)
                self.assertIn(model.kind, repr(model))
                if model.kind not in ("mdp", "pomdp", "belief-functions"):
                    self.assertTrue(ElementTree.fromstring(model._repr_svg_()).tag.endswith("svg"))

    def test_a_posterior_has_bars(self):
        result = load().infer(SEEN)
        self.assertIn("64.6", result.draw())
        self.assertIn("<img", result._repr_html_())
        self.assertEqual(result.to_frame().shape, (16, 3))

    def test_names_stay_text(self):
        model = juncture.build({"<b>é": {"states": ["<i>", "&"], "table": "uniform"}})
        for text in (model._repr_svg_(), model.infer().draw(), model.map(top=2)._repr_html_()):
            self.assertIn("&lt;b&gt;é", text)
            self.assertNotRegex(text, "<[bi]>")


class Manual(unittest.TestCase):
    def test_the_examples_run(self):
        root = EXAMPLES.parent
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="error"):
            self.addCleanup(os.chdir, Path.cwd())
            os.chdir(folder)
            Path("examples").symlink_to(EXAMPLES)
            blocks = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL)
            self.assertGreater(len(blocks), 3)
            exec("\n".join(blocks), {})
            self.assertEqual(doctest.testmod(juncture), (0, 3))
            os.chdir(EXAMPLES)
