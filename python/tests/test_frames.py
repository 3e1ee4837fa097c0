import math
import pickle
import tempfile
import unittest
from pathlib import Path

import juncture
import numpy as np
import pandas as pd
from common import EXAMPLES, SEEN, load
from pandas.testing import assert_frame_equal


class Predict(unittest.TestCase):
    def setUp(self):
        self.asia = load()

    def test_each_row_is_a_query(self):
        cases = self.asia.sample(20_000, seed=1)
        cases = cases.mask(np.random.default_rng(1).random(cases.shape) < 0.4)[::-1]
        result = self.asia.predict(cases, ["lung", "tub"])
        self.assertTrue(result.index.equals(cases.index))
        for label in cases.index[::499]:
            want = self.asia.infer(cases.loc[label].drop(["lung", "tub"]))
            self.assertAlmostEqual(result.loc[label, "P(lung=yes)"], want.marginals["lung"]["yes"], 12)
            self.assertAlmostEqual(result.loc[label, "log_evidence"], want.log_evidence, 12)
            self.assertEqual(
                result.loc[label, "tub_predicted"], max(want.marginals["tub"], key=want.marginals["tub"].get)
            )

    def test_imputing_keeps_the_other_columns(self):
        cases = pd.DataFrame({"age": [61, 40], "smoke": ["yes", None], "lung": [None, "yes"], 7: [0.5, 1]}, ["a", "a"])
        filled = self.asia.predict(cases, impute=True)
        self.assertEqual([list(filled[name]) for name in ("smoke", "lung")], [["yes", "yes"], ["no", "yes"]])
        self.assertAlmostEqual(filled["lung_probability"].iloc[0], 0.9)
        assert_frame_equal(filled[["age", "7"]], cases[["age", 7]].rename(columns=str), check_column_type=False)

    def test_any_kind_of_column_gives_the_same(self):
        cases = self.asia.sample(300)[["smoke", "xray"]]
        cases.loc[3, "xray"] = None
        want = self.asia.predict(cases, "lung")
        unused = pd.CategoricalDtype(["no", *map(str, range(300)), "yes"])
        for other in (
            cases.astype(object),
            cases.astype("string"),
            cases.astype(unused),
            cases.rename(columns=str.upper).assign(log_evidence=[[]] * 300, lung="?!"),
        ):
            assert_frame_equal(self.asia.predict(other, "lung"), want)

    def test_a_result_of_any_size_can_be_changed(self):
        for rows in (1, 1000, 200_000):
            result = self.asia.predict(self.asia.sample(rows), "lung")
            result.loc[0, "log_evidence"] = 1
            self.assertEqual(pickle.loads(pickle.dumps(result))["log_evidence"].max(), 1)

    def test_numbers(self):
        model = juncture.build(
            {
                "n": {"states": [0, 1], "table": [0.3, 0.7]},
                "x": {"states": ["low", "high"], "cuts": [0.7], "table": [0.1, 0.9]},
            }
        )
        want = [math.log(0.3 * 0.9), math.log(0.7 * 0.1), 0]
        for whole, real in (("Int64", "float64"), ("float64", "float32"), (object, "Float32"), ("category", "Float64")):
            cases = pd.DataFrame(
                {"n": pd.Series([0, 1, None], dtype=whole), "x": pd.Series([0.7, -5, None], dtype=real)}
            )
            np.testing.assert_allclose(model.predict(cases)["log_evidence"], want, atol=1e-12)

    def test_a_row_as_evidence(self):
        model = juncture.build(
            {
                "b": {"states": ["TRUE", "FALSE"], "table": [0.3, 0.7]},
                "x": {"states": ["low", "high"], "cuts": [0.7], "table": [0.1, 0.9]},
            }
        )
        self.assertAlmostEqual(model.infer(pd.Series({"x": 0.7}, dtype="float32")).log_evidence, math.log(0.9))
        self.assertAlmostEqual(model.infer(pd.Series({"b": True})).log_evidence, math.log(0.3))
        with self.assertRaisesRegex(juncture.InputError, "'smoke' twice"):
            self.asia.infer(pd.Series(["yes", "no"], ["smoke", "smoke"]))
        with self.assertRaisesRegex(TypeError, "predict"):
            self.asia.infer(pd.DataFrame([SEEN]))

    def test_an_impossible_case_is_marked(self):
        result = self.asia.predict(
            pd.DataFrame({"lung": ["yes", "yes"], "either": ["yes", "no"], "id": [1, 2]}), "xray"
        )
        self.assertEqual(list(result["error"].isna()), [True, False])
        self.assertEqual(list(result["P(xray=yes)"].isna()), [False, True])
        self.assertIn('not in the model, so ignored: "id"', result.attrs["notes"])

    def test_faults(self):
        with self.assertRaisesRegex(juncture.InputError, 'frame:5001: .*"smoke" has no state "often"'):
            self.asia.predict(pd.DataFrame({"smoke": ["yes"] * 5000 + ["often"]}), "lung")
        with self.assertRaisesRegex(juncture.InputError, "no column is a variable"):
            self.asia.predict(pd.DataFrame({"x": [1]}), "lung")
        with self.assertRaisesRegex(juncture.InputError, "both stand for"):
            self.asia.predict(pd.DataFrame([["yes", "no"]], columns=["smoke", "smoke"]), "lung")
        with self.assertRaisesRegex(TypeError, "DataFrame"):
            self.asia.predict([SEEN], "lung")

    def test_no_rows_and_a_file(self):
        self.assertEqual(self.asia.predict(self.asia.sample(0), "lung").shape, (0, 5))
        path = EXAMPLES / "patients.csv"
        want = self.asia.predict(pd.read_csv(path), "lung")
        assert_frame_equal(self.asia.predict(path, "lung").drop(columns="patient"), want)


class Learning(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.asia = load()
        cls.cases = cls.asia.sample(5000, seed=2)

    def test_sample(self):
        assert_frame_equal(self.asia.sample(5000, seed=2), self.cases)
        self.assertFalse(self.asia.sample(5000, seed=3).equals(self.cases))
        self.assertAlmostEqual((self.asia.sample(20_000, SEEN)["lung"] == "yes").mean(), 0.646, delta=0.015)

    def test_fit_counts(self):
        want = pd.crosstab(self.cases["smoke"], self.cases["lung"], normalize="index").loc["yes", "yes"]
        for model in (
            self.asia.fit(self.cases, pseudo_count=0),
            juncture.fit([("smoke", "lung"), ("asia", "smoke")], self.cases, isolated="bronc", pseudo_count=0),
        ):
            self.assertAlmostEqual(model.table("lung").loc[("yes",), "yes"], want, 12)
            self.assertEqual(model.report.rows, 5000)
        self.assertEqual(sorted(model.arcs), [("asia", "smoke"), ("smoke", "lung")])
        self.assertEqual(set(model.variables), {"asia", "smoke", "lung", "bronc"})
        self.assertEqual(self.asia.table("lung").loc[("yes",), "yes"], 0.1)

    def test_labels_may_be_numbers(self):
        cases = pd.DataFrame(np.random.default_rng(1).integers(1, 4, (200, 4)))
        model = juncture.learn(cases, method="naive-bayes", class_=0, weight=3, weighting="survey")
        self.assertEqual(sorted(model.arcs), [("0", "1"), ("0", "2")])
        self.assertNotIn(("1", "0"), juncture.learn(cases[[0, 0]].set_axis([0, 1], axis=1), tiers=[[0], [1]]).arcs)
        self.assertEqual(model.infer(joint=[1, 2]).joint, model.infer(joint=["1", "2"]).joint)
        self.assertEqual(model.explain(0, {1: 1}, state=2).state, "2")
        assert_frame_equal(model.fit(cases.replace({2: {3: -1}}), fixed=1, missing=-1).table(1), model.table(1))
        with self.assertRaisesRegex(TypeError, "in order"):
            juncture.build({"x": {"states": {"a", "b"}, "table": [0.2, 0.8]}})

    def test_weights_and_gaps(self):
        cases = self.cases.drop(columns="either")
        counted = cases.value_counts().reset_index()
        by_rows, by_weights = self.asia.fit(cases, runs=1), self.asia.fit(counted, runs=1, weight="count")
        self.assertFalse(by_rows.report.optimal)
        self.assertAlmostEqual(by_rows.report.log_likelihood, by_weights.report.log_likelihood, delta=0.01)

    def test_a_frame_teaches_what_its_file_does(self):
        rng = np.random.default_rng(1)
        cases = self.cases.assign(age=rng.normal(50, 10, 5000) + 20 * (self.cases["lung"] == "yes"), id=range(5000))
        model = juncture.learn(cases, forbidden=[("age", "lung")], drop="asia", bins=4)
        with tempfile.TemporaryDirectory() as folder:
            cases.to_csv(Path(folder, "cases.csv"), index=False)
            other = juncture.learn(Path(folder, "cases.csv"), forbidden=[("age", "lung")], drop="asia", bins=4)
        self.assertEqual((model.variables, model.report.score), (other.variables, other.report.score))
        self.assertIn(("lung", "age"), model.arcs)
        self.assertAlmostEqual(model.score(cases).bic, model.report.score, 6)

        copy = pickle.loads(pickle.dumps(model))
        self.assertEqual(copy.infer({"age": 71.5}).marginals, model.infer({"age": 71.5}).marginals)
