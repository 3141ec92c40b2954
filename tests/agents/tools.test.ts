import { describe, expect, test } from "vitest";
import { judgeLogged, startEval } from "../evals/support.ts";
import { startApp } from "../support/app.ts";

const weather = { name: "weather", parameters: { type: "object", properties: { city: { type: "string" } } } };
const inOslo = { name: "weather", arguments: { city: "Oslo" } };
const offered = (request) => request.body.tools?.map((tool) => tool.function.name);
const detailOf = (app, suite, index = 0) =>
  app.call("get_item_result", {
    ...suite.ids,
    project_id: undefined,
    task_id: undefined,
    item_id: suite.items[index].id,
  });

describe("described tools", () => {
  test("without results make the call the answer, at the cost of one request", async () => {
    const items = [{ input: { text: "Rain in Oslo?" }, expected: JSON.stringify([inOslo]) }];
    const { app, suite, model } = await startEval(() => ({ text: "I'll look.", calls: [inOslo] }), {
      items,
      config: { described_tools: [weather] },
      judge: { type: "tool_calls" },
    });
    expect((await suite.run()).summary).toMatchObject({ mean: 1, errors: 0 });
    expect(model.requests.map(offered)).toEqual([["weather"]]);
    expect((await detailOf(app, suite)).output).toMatchObject({ text: items[0].expected, flaw: null });
  });

  test("give scripted results by their arguments, and an item's script comes before the run config's", async () => {
    const calls = [inOslo, { name: "weather", arguments: { city: "Rome", unit: "C" } }, { name: "weather" }];
    const results = [
      { arguments: { city: "Oslo" }, result: { rain: true } },
      { arguments: { city: "Rome" }, result: "The station is down.", failed: true },
    ];
    const { app, suite, model } = await startEval(
      ({ toolResults }) => (toolResults.length > 0 ? toolResults.join(" | ") : { calls }),
      {
        items: [
          { input: { text: "A" }, expected: "x" },
          { input: { text: "A" }, expected: "x", metadata: { tools: [{ name: "weather", result: "Fog" }] } },
        ],
        config: { described_tools: [{ ...weather, results }] },
      },
    );
    await suite.run();
    const { output } = await detailOf(app, suite);
    expect(output.text).toBe('{"rain":true} | The station is down. | There is no result for these arguments.');
    expect(output.trace[0].calls.map(({ failed }) => failed)).toEqual([false, true, true]);
    expect((await detailOf(app, suite, 1)).output.text).toBe('{"rain":true} | The station is down. | Fog');
    expect(model.requests.map(({ body }) => body.tools[0].function.parameters)).toEqual(
      Array(4).fill(weather.parameters),
    );

    const edited = await app.call("derive_run_config", {
      id: suite.config.id,
      described_tools: [{ ...weather, result: "Sun" }],
    });
    await suite.run({ run_config_id: edited.id });
    expect(model.requests.at(-1).toolResults[0]).toMatch(/Sun|Fog/);
    const { comparisons } = await app.call("compare_run_configs", {
      eval_id: suite.evaluation.id,
      baseline_id: suite.config.id,
      candidate_ids: [edited.id],
    });
    expect(comparisons[0].note).toContain("scripted results for weather");
  });

  test("come from an item in any provider's form, and other metadata leaves its stored output in use", async () => {
    const tools = [
      [{ type: "function", function: weather }],
      JSON.stringify([{ name: "maps.route", input_schema: { type: "object" } }]),
      "hammer, saw",
      [{ type: "function", function: {} }],
    ];
    const items = tools.map((given) => ({ input: { text: "Hi" }, expected: "Hi", metadata: { Tools: given } }));
    const { app, suite, model } = await startEval(() => "Hi", {
      items: [...items, { input: { text: "Hi" }, expected: "Hi" }],
    });
    const { job, summary } = await suite.run();
    expect(summary).toMatchObject({ scored: 4, errors: 1 });
    expect(model.requests.map(offered).sort()).toEqual([["maps_route"], ["weather"], undefined]);
    const { items: errors } = await app.call("list_job_errors", { id: job.id });
    expect(errors[0].message).toMatch(/The item's `tools` can't be used.*name/);
  });

  test("in a chat's history are sent as calls and results, each pair with an id of its own", async () => {
    const call = { id: "call_id", type: "function", function: { name: "weather", arguments: '{"city":"Oslo"}' } };
    const round = (content: string) => [
      { role: "assistant", content: "", tool_calls: [call] },
      { role: "tool", content, tool_call_id: "call_id" },
    ];
    const input = [{ role: "user", content: "Rain?" }, ...round("Try again"), ...round("Yes")];
    const { suite, model } = await startEval(() => "Yes", {
      items: [{ input, expected: "Yes" }],
      config: { template: undefined },
    });
    expect((await suite.run()).summary.mean).toBe(1);
    expect(model.requests[0].userTexts).toEqual(["Rain?"]);
    expect(model.requests[0].body.messages.slice(2)).toMatchObject([
      { role: "assistant", tool_calls: [{ id: "call00001", function: call.function }] },
      { role: "tool", tool_call_id: "call00001", content: "Try again" },
      { role: "assistant", tool_calls: [{ id: "call00002" }] },
      { role: "tool", tool_call_id: "call00002", content: "Yes" },
    ]);
  });
});

describe("checks on calls", () => {
  const call = (name: string, given = {}) => ({ name, arguments: given });
  const [search, book] = [call("search", { to: "Oslo", filter: { stops: 0, max: 200 } }), call("book", { id: 7 })];
  const loose = call("search", { filter: { stops: 0 } });
  const made = [[search, book], [book, search], [search, call("pay"), book], [search], []];

  test.for([
    [{ type: "tool_calls", value: JSON.stringify([search, book]) }, [1, 0, 0, 0, 0]],
    [{ type: "tool_calls", value: JSON.stringify([search, book]), any_order: true }, [1, 1, 0, 0, 0]],
    [{ type: "tool_calls", value: "search, book", allow_other_calls: true }, [1, 0, 1, 0, 0]],
    [{ type: "tool_calls", value: JSON.stringify(loose) }, [0, 0, 0, 0, 0]],
    [{ type: "tool_calls", value: JSON.stringify(loose), arguments: "subset" }, [0, 0, 0, 1, 0]],
    [
      { type: "tool_calls", value: JSON.stringify([call("search", { to: "Rome" })]), arguments: "ignore" },
      [0, 0, 0, 1, 0],
    ],
    [{ type: "tool_calls", value: "No need to look.", text_means_no_call: true }, [0, 0, 0, 0, 1]],
    [{ type: "forbidden_tools", tools: ["pay", "cancel"] }, [1, 1, 0, 1, 1]],
    [{ type: "max_steps", steps: 2 }, [1, 1, 0, 1, 1]],
  ])("%j", async ([judge, scores]) => {
    const items = made.map((calls) => ({ output: JSON.stringify(calls) }));
    const { cells } = await judgeLogged(await startApp(), judge, items);
    expect(cells.map(({ score }) => score)).toEqual(scores);
  });

  test("say what differs, and a loose expectation leaves a strict one its call", async () => {
    const other = call("search", { to: "Rome", filter: { stops: 0 } });
    const { cells } = await judgeLogged(
      await startApp(),
      { type: "tool_calls", arguments: "subset", any_order: true },
      [
        { expected: JSON.stringify([loose, search]), output: JSON.stringify([search, other]) },
        { expected: JSON.stringify([book]), output: JSON.stringify([call("book", { id: "7" })]) },
        { expected: "Book it for them.", output: "[]" },
      ],
    );
    expect(cells).toMatchObject([
      { score: 1 },
      { score: 0, reason: 'Did not call book({"id":7}). Called book({"id":"7"}).' },
      { score: null, error: expect.stringContaining("needs a list of calls") },
    ]);
  });

  test("fail a model that only writes its call as text", async () => {
    const expected = JSON.stringify([inOslo]);
    const { suite } = await startEval(() => expected, {
      items: [{ input: { text: "Rain?" }, expected }],
      config: { described_tools: [weather] },
      judge: { type: "tool_calls" },
    });
    expect((await suite.run()).summary.mean).toBe(0);
  });
});
