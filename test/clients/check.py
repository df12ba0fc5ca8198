import html
import re
import unittest
import warnings

import numpy as np
import pandas as pd
import policy_bounds as pb

patients = pd.read_csv("patients.csv")
patients.index = [f"p{row}" for row in patients.index]
ASKED = dict(action="treated", reward="died", minimise=np.True_, policy="all: always 1", baseline="none: always 0")
QUICK = dict(ASKED, gamma=1, report=False)


class Client(unittest.TestCase):
    def test_arrays_none_groups_and_the_report(self):
        frame = patients.assign(half=np.where(np.arange(2000) < 1000, "inf", 'a "b"\nc'))
        result = pb.evaluate(frame, **ASKED, state=frame.columns[:1], gamma=np.array([1, 2]), weight=None, by="half")
        self.assertEqual(result.verdict, "better")
        np.testing.assert_allclose(result.bounds[["gamma", "gain_lower", "ratio_lower"]].iloc[0], [1, -0.2, 1 / 3])
        self.assertEqual(list(result.bounds["delta"]), [np.inf, np.inf])
        self.assertEqual(set(zip(result.groups["level"], result.groups["episodes"])), {("inf", 1000), ('a "b"\nc', 1000)})
        self.assertIn("Read 2,000 rows", repr(result))
        self.assertEqual(html.unescape(re.search('srcdoc="([^"]*)"', result._repr_html_())[1]), result.report)

    def test_details_keep_the_index(self):
        frame = patients.assign(x=np.arange(2000) % 3, note="two\nlines")
        result = pb.evaluate(frame, **QUICK, covariates=["x"], where="x > 0", details=True)
        self.assertEqual(list(result.details.index), list(frame.index[frame["x"] > 0]))

    def test_a_named_index_makes_episodes(self):
        index = pd.MultiIndex.from_product([range(500), range(4)], names=["patient", "visit"])
        frame = patients.sample(frac=1, random_state=1).set_axis(index)
        options = dict(episode="patient", step="visit", episode_end="terminal", horizon=(2, 4))
        result = pb.evaluate(frame, **QUICK, **options, state="ward")
        self.assertIn("in 500 episodes", result.description)
        self.assertEqual(list(result.curve["horizon"]), [2, 4])

    def test_warnings_are_raised_at_the_call(self):
        frame = patients.assign(ward=np.where(patients["treated"], "a", np.where(np.arange(2000) < 1000, "a", "b")))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            result = pb.evaluate(frame, **QUICK, state="ward")
        self.assertTrue(result.warnings)
        raised = [(own.category, str(own.message), own.filename) for own in caught]
        self.assertEqual(raised, [(pb.PolicyBoundsWarning, text, __file__) for text in result.warnings])

    def test_an_error_names_the_row(self):
        frame = patients.assign(treated=patients["treated"].astype("Int64").mask(patients.index == "p7"))
        with self.assertRaisesRegex(pb.InputError, '^the data frame, row p7: .*"treated"'):
            pb.evaluate(frame, **QUICK, state="ward")

    def test_a_learned_policy_can_be_evaluated(self):
        frame = patients.assign(x=np.arange(2000) % 3)
        for known in [dict(state="ward"), dict(covariates="x")]:
            options = dict(known, action="treated", reward="died", minimise=True, gamma=1.1, report=False)
            learned = pb.improve(frame, **options)
            self.assertTrue(learned.certified)
            self.assertAlmostEqual(pb.evaluate(frame, **options, policy=learned.policy).verdicts["nominal_lower"][0], 0.1, 2)


unittest.main()
