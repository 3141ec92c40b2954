// @module-tag slow
import { expect, test } from "vitest";
import { makeRunConfig } from "../support/workspace.ts";
import { answer, FRUITS, fruitItems, fruitModel, PROMPT, setUp, textIn } from "./support.ts";

const fence = (text: string) => `\`\`\`\n${text}\n\`\`\``;
const FULL = `Name the fruit. ${FRUITS.map((fruit) => `Say ${fruit.toUpperCase()} for ${fruit}.`).join(" ")}`;

test("a system text is improved from its failures, and only the winner becomes a run config", {
  tags: "smoke",
}, async () => {
  const { app, model, suite, optimise, candidates, reflections } = await setUp();
  const result = await optimise({ rules: ["Be polite."] });
  expect(result).toMatchObject({
    job: { status: "succeeded", progress: { error: 0 } },
    stage: "done",
    confirmed: true,
    comparison: { difference: 0.75, verdict: "better", gain_confirmed: true, look: 1, pairs: 40 },
    calls: { test: 80 },
  });
  expect(result.job.progress.success).toBe(result.job.progress.total);
  expect(result.calls.search + result.calls.test).toBe(model.requests.length);
  expect(result.calls.search).toBeLessThanOrEqual(200);
  expect(result.curve.at(0).score).toBeLessThan(result.curve.at(-1).score);

  const [first] = reflections();
  expect(textIn(first)).toBe(PROMPT);
  expect(first.lastText).toMatch(
    /Input: Order \d+ of \w+\nOutput: unknown\nExpected output: \w+\nThe judge's reason: .+/,
  );
  expect(first.lastText).toContain("- Be polite.");
  expect(first.body).not.toHaveProperty("tools");
  expect(first.body).not.toHaveProperty("response_format");

  expect((await candidates(result))[1]).toMatchObject({ parent: 0, origin: "reflection", reason: "It lacked a name." });
  const configs = (await app.call("list_run_configs", { task_id: suite.task.id })).items;
  expect(configs.map(({ id }) => id).sort()).toEqual([suite.config.id, result.best.run_config_id].sort());
  const stored = await app.call("get_comparison", { id: result.comparison.comparison_id });
  expect(stored.comparisons).toMatchObject([{ candidate_id: result.best.run_config_id, gain_confirmed: true }]);
});

test("a rewrite that loses a variable, is cut off, is unchanged or breaks a rule costs no evaluation", async () => {
  const template = `${PROMPT} Be brief. {{text}}`;
  const bad = [
    fence("Name the fruit. Be brief."),
    { text: "```\nName the", finish: "length" },
    fence(template),
    fence(`${template} {{answer}}`),
    fence(template.replace("Be brief.", "Be short.")),
    fence(`${"very ".repeat(50)}${template}`),
  ];
  const script = (request) => (request.model === "reflector" && bad.shift()) || fruitModel(request);
  const { model, optimise, candidates, reflections } = await setUp({ script, config: { system: null, template } });
  const result = await optimise({ keep: ["Be brief."], max_words: 40 });
  expect((await candidates(result)).slice(1, 7).map(({ fate, note }) => `${fate}: ${note}`)).toEqual([
    "invalid: It lost {{text}}.",
    expect.stringMatching(/^invalid: It was cut off at/),
    "invalid: It is unchanged.",
    "invalid: It added {{answer}}, which the baseline does not have.",
    'invalid: It changed a passage that must be kept: "Be brief.".',
    "invalid: It has 60 words, which is over 40.",
  ]);
  const earlier = model.requests.slice(0, reflections()[6].number).filter((request) => request.model === "task");
  expect(
    earlier.every(({ lastText }) => /^Name the fruit. Say APPLE for apple. Be brief. Order \d+ of \w+$/.test(lastText)),
  ).toBe(true);
  expect(result.confirmed).toBe(true);
  expect(result.best.texts.template).toContain("{{text}}");
});

test("where nothing beats the baseline on val, test is not looked at", async () => {
  const script = (request) =>
    request.model === "reflector" ? `${textIn(request)} Try ${request.number}.` : fruitModel(request);
  const { app, suite, optimise } = await setUp({ script });
  const result = await optimise();
  expect(result).toMatchObject({ comparison: null, confirmed: false, calls: { test: 0 } });
  expect(result.best).toMatchObject({ number: 0, run_config_id: suite.config.id });
  expect((await app.call("list_test_looks", { task_id: suite.task.id })).items).toEqual([]);
});

test("a small search that has kept no rewrite goes on looking, since it has nothing to race", async () => {
  const script = (request) =>
    request.model === "reflector" ? `${textIn(request)} Try ${request.number}.` : fruitModel(request);
  const { optimise } = await setUp({ script });
  const { calls } = await optimise({ max_calls: 100 });
  expect(calls.search).toBeGreaterThan(70);
});

test("a candidate that makes a guarded score worse never leads", async () => {
  const script = (request) => {
    const reply = fruitModel(request);
    return request.model === "task" && request.system.includes("BANANA") ? `${reply}, sadly` : reply;
  };
  const judges = [
    { name: "Correct", judge: { type: "contains" } },
    { name: "Cheerful", judge: { type: "contains", values: ["sadly"], negate: true } },
  ];
  const { optimise, candidates } = await setUp({ script, judge: { type: "panel", judges } });
  const result = await optimise({
    guards: [{ score: "Cheerful" }],
    seeds: [{ texts: { system: FULL } }],
    max_calls: 400,
  });
  expect((await candidates(result))[1]).toMatchObject({ origin: "seed", fate: "broke_guard" });
  expect(result.best.texts.system).not.toContain("BANANA");
  expect(result).toMatchObject({ confirmed: true, comparison: { guards: [{ score: "Cheerful", held: true }] } });
});

test("seeds are raced first, and two that each gain are merged", async () => {
  const script = (request) => {
    const texts = [...request.lastText.matchAll(/```\n(.*)\n```/g)].map(([, text]) => text);
    return texts.length === 2 ? fence(texts.join(" ")) : fruitModel(request);
  };
  const { app, suite, optimise, candidates } = await setUp({ script });
  const written = await makeRunConfig(app, suite.task, { system: `${PROMPT} BANANA.`, template: "{{text}}" });
  const seeds = [{ run_config_id: written.id }, { texts: { system: `${PROMPT} CHERRY.` }, reason: "Cherries." }];
  const all = await candidates(await optimise({ seeds, max_calls: 400 }));
  expect(all.slice(1, 4)).toMatchObject([
    { origin: "seed", fate: "led" },
    { origin: "seed", reason: "Cherries." },
    { origin: "merge", fate: "led", score: 0.75 },
  ]);
});

test("few-shot examples are picked from train, with no reflection model", async () => {
  const { optimise, reflections } = await setUp();
  const result = await optimise({ goal: "examples", max_examples: 6, reflection_model: undefined });
  expect(result.confirmed).toBe(true);
  expect(reflections()).toEqual([]);
  const orders = [...result.best.texts.system.matchAll(/Input: Order (\d+) of \w+\nOutput: [A-Z]+/g)];
  expect(orders).toHaveLength(6);
  expect(orders.every(([, index]) => Number(index) % 3 === 0)).toBe(true);
});

test("the cheapest model that is as good within the margin wins", async () => {
  const script = (request) => answer(request.model === "tiny" ? "APPLE" : FULL, request.lastText);
  const { app, optimise, candidates } = await setUp({ script, items: fruitItems(240), config: { system: FULL } });
  for (const [name, rate] of Object.entries({ task: 10, small: 2, tiny: 1, judge: 20 })) {
    await app.call("save_model_override", { model: `custom/${name}`, price: { input: rate, output: rate } });
  }
  const models = ["custom/judge", "custom/small", "custom/tiny"];
  const result = await optimise({ goal: "cheaper_model", models, margin: 0.1 });
  expect((await candidates(result)).slice(1)).toMatchObject([
    { model: "custom/tiny", fate: "lost" },
    { model: "custom/small", fate: "led" },
  ]);
  expect(result).toMatchObject({ confirmed: true, comparison: { as_good: true, gain_confirmed: false } });
  expect(result.comparison.best_cost_usd).toBeCloseTo(result.comparison.baseline_cost_usd / 5);
  expect(await app.call("get_run_config", { id: result.best.run_config_id })).toMatchObject({ model: "custom/small" });
});

test("a prompt is shortened only as far as it stays as good", async () => {
  const script = (request) => {
    if (request.model !== "reflector") return fruitModel(request);
    const words = Number(request.lastText.match(/at most (\d+) words/)[1]);
    return fence(textIn(request).split(" ").slice(0, words).join(" "));
  };
  const system = `${FULL}${" Please take care.".repeat(15)}`;
  const { optimise, candidates } = await setUp({ script, items: fruitItems(240), config: { system } });
  const result = await optimise({ goal: "shorter_prompt", margin: 0.1, max_calls: 400 });
  expect(result.confirmed).toBe(true);
  expect(result.best.texts.system).toContain("DAMSON");
  expect(result.best.texts.system.length).toBeLessThan(system.length / 2);
  expect((await candidates(result)).map(({ fate }) => fate)).toContain("lost");
});

/** A judge that passes every fruit which its rubric doesn't name, and ratings that pass only apples. */
async function setUpRubric(items) {
  const script = (request) => {
    if (request.model === "reflector") {
      const outputs = [...request.lastText.matchAll(/was judged: (\w+)/g)].map(([, output]) => ` Fail ${output}.`);
      return fence(textIn(request) + outputs.join(""));
    }
    const fails = request.system.includes(`Fail ${request.lastText.match(/<output>\n(\w+)/)[1]}`);
    return JSON.stringify({ reasoning: "It looks fine.", correct: fails ? "fail" : "pass" });
  };
  const judge = { type: "llm", model: "custom/judge", rubric: "Pass good fruit." };
  const started = await setUp({ script, judge, items });
  for (const { id, expected, split } of started.suite.items) {
    const scores = { Correct: Number(expected === "APPLE") };
    await started.app.call("rate_output", { item_id: id, output: expected, scores, note: `Rated in ${split}.` });
  }
  return started;
}

test("a rubric is not confirmed by copies of one test input that are in different groups", async () => {
  const copy = { input: { text: "Order 2 of cherry" }, expected: "CHERRY" };
  const items = fruitItems(72).map((item, index) =>
    item.split === "test" ? { ...item, ...copy, group: `Session ${index}` } : item,
  );
  const { optimise } = await setUpRubric(items);
  expect(await optimise({ goal: "rubric" })).toMatchObject({
    confirmed: false,
    comparison: { baseline_mean: 0, best_mean: 1, pairs: 24 },
  });
});

test("a rubric is fitted to ratings, and confirmed on ratings that it never saw", async () => {
  const { app, suite, optimise, reflections } = await setUpRubric(fruitItems(72));
  const result = await optimise({ goal: "rubric" });
  expect(result).toMatchObject({
    confirmed: true,
    comparison: { baseline_mean: 0.25, best_mean: 1, pairs: 24, look: 1 },
  });
  expect(reflections()[0].lastText).toContain("The judge's reason: It looks fine.");
  expect(new Set(reflections().flatMap(({ lastText }) => lastText.match(/Rated in \w+/g)))).toEqual(
    new Set(["Rated in train"]),
  );
  const winner = await app.call("get_eval_config", { id: result.best.eval_config_id });
  expect(winner).toMatchObject({ parent_id: suite.ids.eval_config_id, judge: { rubric: result.best.texts.rubric } });
  expect((await app.call("list_test_looks", { task_id: suite.task.id })).items).toMatchObject([{ look: 1 }]);
  expect(await app.call("estimate_optimisation", { eval_id: suite.ids.eval_id, goal: "rubric" })).toMatchObject({
    look: 2,
  });
});

test("a request that could only waste calls is refused, with the way out", async () => {
  const { app, model, request } = await setUp();
  const refusals = [
    [{ goal: "shorter_prompt" }, /needs a margin/],
    [{ goal: "shorter_prompt", margin: 3 }, /Give a smaller one/],
    [{ goal: "cheaper_model", margin: 0.1 }, /needs the models to try/],
    [{ goal: "rubric" }, /has no rubric/],
    [{ parts: ["answer"] }, /no text named "answer".*system, template/],
    [{ keep: ["Never."] }, /does not have the passage "Never."/],
    [{ guards: [{ score: "Brief" }] }, /no other named "Brief"/],
    [{ seeds: [{ texts: { template: "Hi {{text}}" } }] }, /not among the parts/],
    [{ budget: { calls: 50 } }, /look at test takes 80 calls/],
  ] as const;
  for (const [more, message] of refusals) {
    await expect(app.call("start_optimisation", { ...request, ...more })).rejects.toThrow(message);
  }
  expect(model.requests).toEqual([]);
});

test("a pairwise judge's win rate can be optimised, and its runs of the baseline count as calls", async () => {
  const script = (request) => {
    if (request.model !== "judge") return fruitModel(request);
    const winner = request.lastText.search(/\b[A-Z]{5,}\b/) < request.lastText.indexOf("unknown") ? "A" : "B";
    return JSON.stringify({ reasoning: "It names the fruit.", winner });
  };
  const { app, model, suite, optimise } = await setUp({ script, items: fruitItems(60) });
  const judge = { type: "pairwise", model: "custom/judge", rubric: "Names the fruit.", baseline_id: suite.config.id };
  const { id: eval_id } = await app.call("create_eval", { task_id: suite.task.id, name: "Preference", judge });
  const result = await optimise({ eval_id, max_calls: 100 });
  expect(result).toMatchObject({ confirmed: true, comparison: { baseline_mean: 0.5 } });
  expect(result.calls.search).toBeLessThanOrEqual(100);
  expect(result.calls.search + result.calls.test).toBe(model.requests.filter((it) => it.model !== "judge").length);
});
