import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { indexOf, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { judgeLogged, startEval, verdict } from "./support.ts";

describe("checks", () => {
  const PASS = 1;
  const FAIL = 0;
  const CASES = [
    [
      { type: "exact" },
      [
        [" Yes\n", "Yes", PASS],
        ["yes", "Yes", FAIL],
        ["caf\u00E9", "cafe\u0301", PASS],
        ["", "", PASS],
        ['{\n  "b": [1, 2.50],\n  "a": "x"\n}', '{"a":"x","b":[1,2.5]}', PASS],
        ["[2, 1]", "[1,2]", FAIL],
        ['{"id":9007199254740993}', '{"id":9007199254740992}', FAIL],
      ],
    ],
    [{ type: "exact", ignore_case: true }, [["yes", "YES", PASS]]],
    [
      { type: "exact", negate: true, value: "No" },
      [
        ["Yes", null, PASS],
        ["No", null, FAIL],
      ],
    ],
    [
      { type: "contains" },
      [
        ["It is Paris.", "Paris ", PASS],
        ["It is paris.", "Paris", FAIL],
      ],
    ],
    [
      { type: "contains", values: ["a", "b"] },
      [
        ["ab", null, PASS],
        ["a", null, FAIL],
      ],
    ],
    [
      { type: "contains", values: ["a", "b"], match: "any", ignore_case: true },
      [
        ["B", null, PASS],
        ["c", null, FAIL],
      ],
    ],
    [
      { type: "starts_with" },
      [
        ["Dear Sam", "Dear", PASS],
        ["Oh Dear", "Dear", FAIL],
      ],
    ],
    [
      { type: "regex", pattern: "^(a+)+$" },
      [
        ["aaa", null, PASS],
        [`${"a".repeat(5000)}!`, null, FAIL],
      ],
    ],
    [{ type: "regex" }, [["order 12", "\\d+$", PASS]]],
    [
      { type: "numeric" },
      [
        ["First 3, then $1,234.00.", "#### 1234", PASS],
        ["It is -5", "5", FAIL],
        ["It is −$5", "-5", PASS],
        ["pages 10-12", "12", PASS],
        ["about .5", "0.50", PASS],
        ["9007199254740993", "9007199254740992", FAIL],
        ["none", "0", FAIL],
        ["１２．５ m²", "12.5", PASS],
        ["1.5", "1,5", PASS],
        ["15", "1,5", FAIL],
        ["0,125", "0.125", PASS],
        ["1.234,5 €", "1\u00A0234,50", PASS],
        ["1,23,456", "123456", PASS],
        ["1.000.000", "1,000,000", PASS],
        ["They are 3,4,5.", "5", PASS],
        ["\\frac{1}{2}", "2", FAIL],
        ["$\\boxed{\\dfrac{1}{2}}$", "0.5", PASS],
        ["-\\frac34", "\\frac{-3}{4}", PASS],
        ["2\\frac{1}{2} cups", "2.5", PASS],
        ["1 1/2 cups", "1.5", PASS],
        ["1½ cups", "1.5", PASS],
        ["3/4 of it", "4", FAIL],
        ["9{,}500", "9500", PASS],
        ["\\$1,\\!250", "1250", PASS],
        ["1\\,000\\,000", "1000000", PASS],
        ["9 500 km", "9500", PASS],
        ["In 2020 500 came", "500", PASS],
        ["答案是-5", "-5", PASS],
        ["x \\approx-5", "-5", PASS],
        ["x = - 5", "-5", PASS],
        ["negative 5", "-5", PASS],
        ["GPT-4", "4", PASS],
        ["3 \\times 10^{-4}", "0.0003", PASS],
        ["1.1 million", "1100000", PASS],
        ["2^{10}", "1024", PASS],
        ["10³", "1000", PASS],
        ["2**3", "8", PASS],
        ["1，234", "1234", PASS],
        ["$5k", "5000", PASS],
        ["$1.2M", "1200000", PASS],
        ["About 1.2M people", "1200000", PASS],
        ["About 1.2M people", "1.2", FAIL],
        ["30k", "30000", PASS],
        ["2.5 bn", "2500000000", PASS],
        ["300 K", "300", PASS],
        ["3m", "3", PASS],
        ["12MB", "12", PASS],
        ["三分之2", "2", FAIL],
        ["12 \\text{cm}^2", "12", PASS],
        ["5 for x_1", "5", PASS],
        ["90^\\circ", "90", PASS],
        ["\\sqrt{2}", "2", FAIL],
        ["2\\pi", "2", FAIL],
        ["\\frac{1}{x+2}", "2", FAIL],
        ["at 10:30", "30", FAIL],
        ["on 12/25/2020", "2020", FAIL],
      ],
    ],
    [
      { type: "numeric", tolerance: 0 },
      [
        ["3\\times10^5", "300000", PASS],
        ["2\\cdot10^{+3}", "2000", PASS],
        ["1 / 2", "0.5", PASS],
        ["1⁄2", "0.5", PASS],
        ["{1 \\over 2}", "0.5", PASS],
        ["\\frac{ 1 }{ 2 }", "0.5", PASS],
        ["2分之1", "0.5", PASS],
        ["-\\frac{-1}{2}", "0.5", PASS],
        ["重5千克", "5", PASS],
        ["5百万", "5000000", PASS],
        ["3 hundred thousand", "300000", PASS],
        ["90^{\\circ}", "90", PASS],
        ["2^{n+1}", "1", FAIL],
        ["\\sqrt 2", "2", FAIL],
        ["sqrt(2)", "2", FAIL],
      ],
    ],
    [
      { type: "numeric", tolerance: 0.1 },
      [
        ["1.1", "1", PASS],
        ["1.11", "1", FAIL],
      ],
    ],
    [
      { type: "valid_json" },
      [
        ["[1]", null, PASS],
        ["null", null, PASS],
        ["{'a': 1}", null, FAIL],
      ],
    ],
    [
      { type: "contains_json" },
      [
        ['Here {x} {"a": "}"} it is', null, PASS],
        ["{a} [b]", null, FAIL],
      ],
    ],
    [
      { type: "json_schema", schema: { required: ["a"] } },
      [
        ['{"a":1}', null, PASS],
        ["{}", null, FAIL],
        ["a", null, FAIL],
      ],
    ],
    [
      { type: "fields_equal" },
      [
        ['{"b":{"y":2,"x":1},"a":1,"more":0}', '{"a":1,"b":{"x":1,"y":2}}', PASS],
        ['{"a":"1"}', '{"a":1}', FAIL],
        ["{}", '{"a":null}', FAIL],
      ],
    ],
    [{ type: "fields_equal", fields: ["b.x"] }, [['{"a":2,"b":{"x":1}}', '{"a":1,"b":{"x":1}}', PASS]]],
    [
      { type: "exact", extract: "the answer is (.*?)\\.?$" },
      [
        ["the answer is (A)?\nNo, the answer is (B).", "(B)", PASS],
        ["(B)", "(B)", FAIL],
      ],
    ],
    [
      { type: "contains", negate: true, values: ["x"], extract: "is (\\w)" },
      [
        ["is y", null, PASS],
        ["y", null, FAIL],
      ],
    ],
  ];

  test("each passes and fails the outputs that it should", async () => {
    const app = await startApp();
    for (const [judge, rows] of CASES) {
      const { cells } = await judgeLogged(
        app,
        judge,
        rows.map(([output, expected]) => ({ output, expected })),
      );
      expect(
        cells.map((cell) => cell.score),
        JSON.stringify(judge),
      ).toEqual(rows.map((row) => row[2]));
    }
  });

  test("an item without the expected value that its judge needs is an error that says so", async () => {
    const items = [{ output: "1", expected: "1" }, { output: "1" }, { output: "1", expected: "one" }];
    items.push({ output: "1/4", expected: "3/4" });
    const { summary, cells } = await judgeLogged(await startApp(), { type: "numeric" }, items);
    expect(summary).toMatchObject({ total: 4, scored: 1, errors: 3, mean: 1 });
    expect(cells[3].error).toContain("would read only the last part");
    expect(cells[1].error).toContain("needs an expected output, and the item has none");
    expect(cells[2].error).toContain(`needs a number in the item's expected output, which is "one"`);
  });

  test("tool_called reads the trace", async () => {
    const model = await startModel((request) =>
      indexOf({ lastText: request.userTexts[0] }) === 0 && request.toolResults.length === 0
        ? { calls: [{ name: request.body.tools[0].function.name, arguments: { name: "refunds" } }] }
        : "Done",
    );
    const app = await startApp({ model });
    const document = "---\nname: refunds\ndescription: How to refund\n---\nRefund in full.";
    const skill = await app.call("create_skill", { document });
    const suite = await makeEval(app, { items: 2, judge: { type: "tool_called" }, config: { skill_ids: [skill.id] } });
    expect((await suite.run()).summary).toMatchObject({ scored: 2, mean: 0.5 });
    const other = await suite.addJudge({ type: "tool_called", tool: "search" });
    expect((await suite.run({ eval_config_id: other.id })).summary).toMatchObject({ scored: 2, mean: 0 });
  });

  test("a refusal or a broken schema is a wrong answer, even under a negated check, and is not retried", async () => {
    const replies = [{ text: "", finish: "content_filter" }, '{"label": 3}', '{"label": "a"}'];
    const { model, suite } = await startEval((request) => replies[indexOf(request)], {
      items: 3,
      task: { output_schema: { type: "object", properties: { label: { type: "string" } }, required: ["label"] } },
      judge: { type: "contains", values: ["secret"], negate: true },
    });
    expect((await suite.run()).summary).toMatchObject({ scored: 3, errors: 0, mean: 1 / 3 });
    expect(model.requests).toHaveLength(3);
  });

  test("each item's own checks must all hold, rubrics and negation included", async () => {
    const model = await startModel((request) =>
      verdict({ verdict: request.lastText.includes("please") ? "pass" : "fail" }),
    );
    const polite = { type: "llm_rubric", rubric: "Is polite" };
    const { cells } = await judgeLogged(await startApp({ model }), { type: "item_checks", model: "custom/judge" }, [
      { output: "Sit, please", checks: [{ type: "starts_with", value: "Sit" }, polite] },
      { output: "Sit", checks: [{ type: "starts_with", value: "Sit" }, polite] },
      {
        output: "Sit",
        checks: [
          { ...polite, negate: true },
          { type: "valid_json", negate: true },
        ],
      },
      { output: "Sit" },
      { output: "Sit", checks: [{ type: "regex", pattern: "(?=S)" }] },
    ]);
    expect(cells.map((cell) => cell.score)).toEqual([1, 0, 1, null, null]);
    expect(cells[1].reason).toBe("llm_rubric: Because.");
    expect(cells[3].error).toContain("has no checks of its own");
    expect(cells[4].error).toContain("lookaround");
    expect(model.requests[0].system).toContain("Is polite");
  });
});
