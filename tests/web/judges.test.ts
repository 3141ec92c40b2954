// @module-tag slow
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, chooseFromMenu, expectText, noBrowser, openPage, review, screenshot } from "../support/browser.ts";
import { indexOf, makeEval, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { makeTask, numberedItems } from "../support/workspace.ts";
import { addressOf, closed, field, link, row } from "./locators.ts";

describe.skipIf(noBrowser)("judges", () => {
  test("every kind of judge is made from its fields, and editing one keeps its options", async () => {
    const app = await startApp({ model: await startModel() });
    const output_schema = { type: "object", required: ["queue"], properties: { queue: { type: "string" } } };
    const task = await makeTask(app, { output_schema });
    const evaluation = await app.call("create_eval", { task_id: task.id, name: "Form" });
    const page = await openPage(app, addressOf({ task, evaluation }, "/judges"));
    const judges = async () => (await app.call("list_eval_configs", { eval_id: evaluation.id })).items;
    const byModel = { "Judging model": "custom/judge", Rubric: "Be fair." };
    const kinds = [
      [
        { type: "exact", value: "yes", extract: "is (\\w+)" },
        { "Right answer": "yes", "Extract the answer": "is (\\w+)" },
      ],
      [{ type: "starts_with" }],
      [{ type: "regex", pattern: "^a" }, { Pattern: "^a" }],
      [{ type: "numeric", tolerance: 0.5 }, { Tolerance: "0.5" }],
      [{ type: "valid_json" }],
      [{ type: "contains_json" }],
      [{ type: "json_schema", schema: output_schema }],
      [{ type: "fields_equal", fields: ["queue", "a.b"] }, { Fields: "queue\n a.b \n" }],
      [{ type: "tool_called", tool: "search" }, { Tool: "search" }],
      [
        { type: "llm", model: "custom/judge", rubric: "Be fair.", temperature: 0 },
        { ...byModel, Temperature: "0" },
      ],
      [{ type: "g_eval", model: "custom/judge", rubric: "Be fair." }, byModel],
      [{ type: "item_checks" }],
      [{ type: "contains", values: ["a", "b"] }, { "Texts to find": "a\nb" }],
    ];
    for (const [spec, typed = {}] of kinds) {
      await page.getByRole("button", { name: /^(Add a|New) judge$/ }).click();
      await field(page, "Kind of judge").selectOption(spec.type);
      for (const [label, text] of Object.entries(typed)) await field(page, label).fill(text);
      if (spec.type === "json_schema") await review(page, "judge-dialog");
      await button(page, "Create judge").click();
      await closed(page);
      await page.getByRole("table", { name: "Judges" }).waitFor();
    }
    expect((await judges()).map(({ judge }) => judge)).toEqual(kinds.map(([spec]) => spec));

    await page.getByRole("heading", { name: "Contains", exact: true }).waitFor();
    await button(page, "Edit").click();
    await page.getByRole("checkbox", { name: "Pass when the check does not hold" }).check();
    await button(page, "Save as a new judge").click();
    await closed(page);
    const [parent, edit] = (await judges()).slice(-2);
    expect(edit).toMatchObject({ parent_id: parent.id, judge: { ...parent.judge, negate: true } });
  });

  test("a judge and a run config take a reasoning effort and extra fields, which an edit keeps or takes back", async () => {
    const app = await startApp({ model: await startModel() });
    const suite = await makeEval(app, { judge: { type: "llm", model: "custom/judge", rubric: "Be fair.", seed: 4 } });
    const page = await openPage(app, addressOf(suite, "/judges"));
    await button(page, "Edit").click();
    await field(page, "Reasoning effort").selectOption("low");
    await field(page, "Extra request fields").fill('{"max_tokens": 99999}');
    await button(page, "Save as a new judge").click();
    await expectText(page.getByRole("dialog")).toContain("max_tokens");
    await field(page, "Extra request fields").fill('{"top_k": 5}');
    await screenshot(page, "judge-call-parameters");
    await button(page, "Save as a new judge").click();
    await closed(page);
    const { items: judges } = await app.call("list_eval_configs", { eval_id: suite.evaluation.id });
    expect(judges.map(({ judge }) => [judge.seed, judge.reasoning_effort, judge.extra_body])).toEqual([
      [4, undefined, undefined],
      [4, "low", { top_k: 5 }],
    ]);

    const parent = await suite.addRunConfig({ parameters: { seed: 4, stop: ["END"] } });
    await page.goto(`/tasks/${suite.task.id}/run-configs/${parent.id}`);
    await button(page, "Edit").click();
    await field(page, "Seed").fill("");
    await field(page, "Reasoning effort").selectOption("high");
    await screenshot(page, "run-config-call-parameters");
    await button(page, "Save as a new version").click();
    await closed(page);
    await expectText(page.getByRole("main")).toMatch(/Reasoning effort\s*high/);
    const { items: configs } = await app.call("list_run_configs", { task_id: suite.task.id });
    expect(configs.at(-1).parameters).toEqual({ reasoning_effort: "high", stop: ["END"] });
  });

  test("a text to find that spans lines stays one text when its judge is edited", async () => {
    const app = await startApp({ model: await startModel() });
    const judge = { type: "contains", values: ["Regards,\nSupport", "Sorry"], match: "any" };
    const suite = await makeEval(app, { judge });
    const page = await openPage(app, addressOf(suite, "/judges"));
    await button(page, "Edit").click();
    await page.getByRole("checkbox", { name: "Pass when the check does not hold" }).check();
    await button(page, "Save as a new judge").click();
    await closed(page);
    const { items } = await app.call("list_eval_configs", { eval_id: suite.evaluation.id });
    expect(items.at(-1).judge).toEqual({ ...judge, negate: true });
    expect((await app.call("get_eval", { id: suite.evaluation.id })).default_eval_config_id).toBe(items.at(-1).id);
  });

  test("a disagreement shows a chat's last question, and a weighted pass or fail as a share", async () => {
    const token = (text, odds = { [text]: 1 }) => ({
      token: text,
      logprob: Math.log(odds[text]),
      top_logprobs: Object.entries(odds).map(([token, p]) => ({ token, logprob: Math.log(p) })),
    });
    const content = [
      token('{"reasoning": "Curt.", "correct": "'),
      token("fail", { fail: 0.8, pass: 0.2 }),
      token('"}'),
    ];
    const model = await startModel(() => ({ text: content.map((each) => each.token).join(""), logprobs: { content } }));
    const app = await startApp({ model });
    const input = [
      { role: "system", content: "You are ShopBot." },
      { role: "user", content: "Where is my refund?" },
    ];
    const judge = { type: "g_eval", model: "custom/judge", rubric: "Be fair." };
    const suite = await makeEval(app, { judge, items: [{ input, output: "Soon" }], config: { template: null } });
    await app.call("rate_output", { item_id: suite.items[0].id, scores: { correct: 1 } });
    await waitForJob(app, (await app.call("calibrate_judges", { eval_id: suite.evaluation.id })).job_ids[0]);
    const page = await openPage(app, addressOf(suite, "/judges"));
    await expectText(row(page, "Curt.")).toBe("Where is my refund?SoonPass20%Curt.");
    await link(page, "Dataset").click();
    await button(page, "Where is my refund?").waitFor();
  });

  test("an eval with an LLM judge is calibrated against ratings, renamed and deleted", async () => {
    const verdict = (request) => {
      const stars = indexOf(request) === 0 ? 5 : indexOf(request) + 1;
      return JSON.stringify({ reasoning: "It reads well.", tone: stars, safe: "pass" });
    };
    const app = await startApp({ model: await startModel(verdict) });
    const { task, items } = await makeEval(app, {
      items: numberedItems(5, () => ({ metadata: { policy: "Be kind" } })),
    });
    for (const [index, { id }] of items.entries()) {
      await app.call("rate_output", { item_id: id, output: "Hello", scores: { tone: index + 1 } });
    }
    const page = await openPage(app, `/tasks/${task.id}/evals`, { expectedErrors: /status of 400/ });
    await expectText(row(page, "Accuracy")).toContain("Exact matchNot run yet");
    await review(page, "evals");

    await button(page, "New eval").click();
    await field(page, "Name").fill("Manners");
    await field(page, "Kind of judge").selectOption("LLM judge");
    await field(page, "Judging model").fill("custom/judge");
    await field(page, "Main score").fill("Tone");
    await field(page, "Scale").selectOption("1 to 5 stars");
    await button(page, "Add a score").click();
    await field(page, "Score").fill("Safe");
    await field(page, "Scale").last().selectOption("Pass or fail");
    await button(page, "Create eval").click();
    await page.getByText("This is needed.").waitFor();
    await page.keyboard.type("Follows {{polcy}}");
    await button(page, "Create eval").click();
    await page.getByText("They have: input, expected, policy, text.").waitFor();
    await review(page, "eval-dialog");
    await field(page, "Rubric").fill("Judge the tone.");
    await button(page, "Create eval").click();

    await link(page, "Judges").click();
    await button(page, "Edit").click();
    await field(page, "Rubric").fill("Follows ");
    await button(page, "{{policy}}").click();
    expect(await field(page, "Rubric").inputValue()).toBe("Follows {{policy}}");
    await button(page, "Save as a new judge").click();
    await page.getByText("Edit of").waitFor();
    await button(page, "Calibrate").click();
    await expect.poll(() => page.getByRole("checkbox", { checked: true }).count()).toBe(1);
    await expectText(page.getByRole("dialog").getByRole("status")).toMatch(/About .* tokens/);
    await review(page, "calibrate-dialog");
    await button(page.getByRole("dialog"), "Calibrate").click();
    await expectText(page.getByRole("table", { name: "Judges" })).toContain("1 of 5");
    await expectText(page.getByRole("table", { name: "Disagreements" })).toContain("Question 0Hello15It reads well.");
    await review(page, "judges");

    await page.getByRole("table", { name: "Disagreements" }).getByRole("link").click();
    await page.getByRole("button", { name: "1 star", pressed: true }).waitFor();
    await review(page, "item-rating");
    await button(page, "5 stars").click();
    await page.goBack();
    await expectText(page.getByRole("table", { name: "Judges" })).toContain("0 of 5");

    await chooseFromMenu(page, "Eval actions", "Rename");
    await field(page, "Name").fill("Courtesy");
    await review(page, "eval-rename");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Courtesy" }).waitFor();
    await chooseFromMenu(page, "Eval actions", "Delete eval");
    await review(page, "eval-delete");
    await button(page, "Delete eval").click();
    await expectText(page.getByRole("table", { name: "Evals" }).getByRole("link")).toBe("AccuracyCorrect");
  });
});
