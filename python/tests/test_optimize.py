import unittest

from support import COMMAND, temp_dir

from whetstone import optimize

SPLITS = ("train", "val", "test")
ROWS = [{"input": f"word {n}", "expected": f"WORD {n}", "split": SPLITS[n % 3]} for n in range(36)]


class OptimizeTest(unittest.TestCase):
    def test_examples_are_picked_for_a_closure_and_confirmed(self):
        def imitate(word, prompts):
            return word.upper() if "Output: WORD" in prompts["style"] else word

        suite = {"data": ROWS, "targets": [{"app": imitate, "prompts": {"style": "Answer."}}]}
        options = {"cwd": temp_dir(self), "data": temp_dir(self), "command": COMMAND}
        result = optimize(suite, goal="examples", max_examples=2, max_calls=50, **options)
        self.assertTrue(result, result.summary)
        self.assertEqual((result.comparison.difference, result.calls["test"], result.problems), (1, 24, []))
        self.assertEqual(result.best.prompts["style"].count("<example>"), 2)
