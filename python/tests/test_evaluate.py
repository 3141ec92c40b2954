import unittest

from support import COMMAND, temp_dir

from whetstone import SuiteError, evaluate

ROWS = [{"input": word, "expected": word.upper()} for word in ("one", "two", "three", "four")]


class EvaluateTest(unittest.TestCase):
    def setUp(self):
        self.folder = temp_dir(self)
        self.options = {"cwd": self.folder, "data": temp_dir(self), "command": COMMAND}

    def test_closures_are_called_here_and_a_regression_fails(self):
        seen, forgotten = [], set()

        async def shout(word, prompts):
            seen.append((word, prompts))
            return {"output": "" if word in forgotten else word.upper(), "context": [word]}

        def grounded(input, context):
            return context == [input]

        suite = {
            "data": ROWS,
            "targets": [{"name": "main", "app": shout, "prompts": {"tone": "Loud."}}],
            "judges": [{"name": "correct", "type": "exact"}, {"scorer": grounded}, {"scorer": lambda output: 0.75}],
            "gates": [{"no_regressions": True}],
        }
        first = evaluate(suite, save_baseline="baseline.json", **self.options)
        self.assertTrue(first, first.problems)
        means = {key: estimate.mean for key, estimate in first.results[0].scores.items()}
        self.assertEqual(means, {"correct": 1, "grounded": 1, "scorer_3": 0.75})
        self.assertCountEqual(seen, [(row["input"], {"tone": "Loud."}) for row in ROWS])

        forgotten.add("two")
        second = evaluate(suite, baseline=self.folder / "baseline.json", **self.options)
        self.assertFalse(second)
        self.assertEqual((second.status, second.gates[0].status, second.baseline[0].losses), ("failed", "failed", 1))
        self.assertRegex(second.problems[0], r"1 row passed in the baseline and failed here:\ntwo #")

    def test_an_app_that_raises_makes_the_run_incomplete(self):
        result = evaluate({"data": ROWS, "targets": [{"app": lambda word: word.upper() + word[3] * 0}]}, **self.options)
        self.assertEqual((result.status, result.results[0].scored, result.results[0].errors), ("incomplete", 2, 2))
        self.assertIn("IndexError", "\n".join(result.problems))

    def test_a_file_is_run_and_a_mistake_is_raised_with_its_line(self):
        file = self.folder / "logged.eval.yaml"
        file.write_text("data: [{ input: a, output: b, expected: b }]\ntargets: [{ logged: true }]\n")
        self.assertEqual(evaluate(file, **self.options).results[0].mean, 1)

        file.write_text("data: [{ input: a }]\ntargets: []\n")
        with self.assertRaisesRegex(SuiteError, r"^logged.eval.yaml:2: targets must not be empty"):
            evaluate(file, **self.options)
        with self.assertRaisesRegex(SuiteError, "Only `app` and `scorer` can be functions"):
            evaluate({"data": lambda: ROWS}, **self.options)
