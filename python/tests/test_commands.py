"""The operations that are not queries on one network."""

import unittest

import juncture
import pandas as pd
from common import EXAMPLES, load


class Commands(unittest.TestCase):
    def test_filtering_agrees_with_the_unrolled_network(self):
        model, days = (
            load("umbrella.yaml"),
            pd.DataFrame({"umbrella": ["seen", None, "unseen"], "mm": [1.5, 2, 0], "step": [1, 2, 3]}, list("abc")),
        )
        want = model.unroll(3).infer({"umbrella_1": "seen", "umbrella_3": "unseen"}).marginals
        steps = model.filter(days, "rain", smooth=True)
        self.assertEqual(dict(steps["step"]), {"a": 1, "b": 2, "c": 3})
        self.assertEqual(list(steps["mm"]), [1.5, 2, 0])
        for step, p in zip(steps["step"], steps["P(rain=yes)"], strict=True):
            self.assertAlmostEqual(p, want[f"rain_{step}"]["yes"], 12)
        self.assertEqual(model.filter(EXAMPLES / "umbrella.csv")["day"][1], "Tue")

    def test_sequences_keep_their_rows(self):
        model = load("umbrella.yaml")
        cases = model.sample(3, steps=4, seed=1)[["sequence", "umbrella"]]
        self.assertEqual(list(model.filter(cases)["step"]), [1, 2, 3, 4] * 3)

    def test_a_planned_policy_can_be_run_and_followed(self):
        for name in ("maintenance.yaml", "tiger.pomdp"):
            model = load(name)
            plan = model.plan(with_policy=True)
            run = model.simulate(plan.policy_file, episodes=500, seed=3)
            self.assertLess(abs(run.mean - plan.value), run.high - run.low)
            self.assertNotEqual(run.mean, model.simulate(plan.policy_file, episodes=500, seed=4).mean)
        turns = model.simulate(plan, observations=["growl-left"] * 2).turns
        self.assertEqual([turn["action"] for turn in turns], ["listen", "listen", "open-right"])
        self.assertAlmostEqual(turns[1]["belief"]["left"], 0.85)

    def test_scoring_comparing_and_validating(self):
        cases = load().sample(2000)
        forward, backward = (juncture.fit([arc], cases) for arc in (("smoke", "lung"), ("lung", "smoke")))
        self.assertEqual(forward.compare(backward).shd, 0)
        self.assertAlmostEqual(juncture.score(cases, dag="[smoke][lung|smoke]").bic, backward.score(cases).bic, 8)
        (either,) = juncture.validate(cases, "either", folds=2, columns=["either", "tub", "lung"]).targets
        self.assertGreater(either["accuracy"], 0.99)

    def test_categories_are_states_even_if_they_are_numbers(self):
        cases = pd.DataFrame({"zone": list(range(20)) * 20, "size": list(range(20)) * 20, "x": ["a", "b"] * 200})
        cases = cases.astype({"zone": "category", "x": "category"})
        states = {name: len(v.states) for name, v in juncture.learn(cases).variables.items()}
        self.assertEqual(states, {"zone": 20, "size": 5, "x": 2})
        self.assertEqual(len(juncture.learn(cases, cuts={"zone": [9]}, drop="x").variables["zone"].states), 2)
        self.assertEqual(juncture.score(cases, dag="[zone]").parameters, 19)

    def test_slips_name_their_cause(self):
        for call, message in (
            (lambda: load().infer("lung"), "comes before the targets"),
            (lambda: load().infer(target="lung"), '^unknown field "target": .* targets'),
            (lambda: juncture.learn(EXAMPLES / "patients.csv", required=["ab"]), "pairs"),
            (lambda: load("tiger.pomdp").simulate(load("tiger.pomdp").plan()), "with_policy"),
        ):
            self.assertRaisesRegex((TypeError, juncture.InputError), message, call)

    def test_a_joint_follows_the_marginals(self):
        result = load().infer({"asia": "no"}, ["lung", "smoke", "lung"], joint=["smoke", "lung"])
        self.assertEqual(list(result.marginals), ["lung", "smoke"])
        self.assertAlmostEqual(result.marginals["lung"]["yes"], 0.055)
        self.assertEqual([round(p, 9) for p in result.joint["probabilities"]], [0.05, 0.45, 0.005, 0.495])
