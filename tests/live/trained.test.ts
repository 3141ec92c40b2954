import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { tempDir, tempFile } from "../support/files.ts";
import { runCli, spawnCli } from "../support/process.ts";
import { publicData } from "../support/requirements.ts";
import { makeTask } from "../support/workspace.ts";

// These tests check what the model says, so they need a trained one. They print the figures in docs/providers.md.
const { WHETSTONE_LIVE_URL: url, WHETSTONE_LIVE_TRAINED } = process.env;
const banking = publicData("banking77");

const LABELS = {
  card_arrival: "a card that was ordered has not come yet",
  lost_or_stolen_card: "a card is missing or was stolen",
  exchange_rate: "which rate is used to exchange currencies",
  declined_transfer: "a transfer was declined",
  change_pin: "how or where to change the PIN",
};
const BARE = `Classify the bank customer's message as one of: ${Object.keys(LABELS).join(", ")}.`;
const EXPLAINED = `Classify the bank customer's message.\n${Object.entries(LABELS)
  .map(([label, meaning]) => `${label}: ${meaning}`)
  .join("\n")}\nReply with the label alone, and nothing else.`;

/** The first few test rows of each label. */
function tickets(perLabel: number) {
  const rows = parse(readFileSync(join(banking, "test.csv")), { columns: true });
  const chosen = Object.keys(LABELS).flatMap((label) =>
    rows.filter(({ category }) => category === label).slice(0, perLabel),
  );
  return chosen.map(({ text, category }) => ({ text: text.trim(), category }));
}

const csv = (rows) => tempFile("rows.csv", stringify(rows, { header: true }));
const modelName = async () => (await (await fetch(`${url}/models`)).json()).data[0].id;

async function evaluate(file: string, ...flags: string[]) {
  const model = ["--model", `custom/${await modelName()}`, "--base-url", url, "--concurrency", "1"];
  const { code, stdout, stderr } = await runCli(["eval", file, "--data", tempDir(), ...model, "--json", ...flags]);
  expect(code, stderr).toBe(0);
  console.log(stdout);
  return JSON.parse(stdout);
}

describe.skipIf(!WHETSTONE_LIVE_TRAINED)("a trained model", () => {
  const greedy = ["--temperature", "0", "--reasoning-effort", "none"];

  test.skipIf(!banking)("two prompts get the scores that a separate script gives them", async () => {
    const file = csv(tickets(8));
    const systems = ["--system", BARE, "--system", EXPLAINED];
    const { results } = await evaluate(file, "--expected", "category", ...systems, ...greedy, "--max-tokens", "16");
    for (const [index, system] of [BARE, EXPLAINED].entries()) {
      const script = ["tests/live/direct-score.js", url, await modelName(), file, system];
      expect(results[index].mean).toBeCloseTo(Number((await promisify(execFile)("node", script)).stdout), 9);
    }
    expect(results[1].mean).toBeGreaterThan(0.5);
  });

  test.skipIf(!banking)("an output schema gives answers that can be compared field by field", async () => {
    const rows = tickets(2).map(({ text, category }) => ({ text, answer: JSON.stringify({ category }) }));
    const category = { type: "string", enum: Object.keys(LABELS) };
    const schema = tempFile(
      "schema.json",
      JSON.stringify({ type: "object", properties: { category }, required: ["category"] }),
    );
    const { results } = await evaluate(
      csv(rows),
      "--expected",
      "answer",
      "--system",
      BARE,
      "--schema",
      schema,
      ...greedy,
    );
    expect(results[0]).toMatchObject({ scored: 10, cut_off: 0 });
    expect(results[0].mean).toBeGreaterThan(0.5);
  });

  test.for([[], ["--g-eval"]].map((flags) => [flags]))(
    "a rubric %j scores right answers above wrong ones",
    async ([flags]) => {
      const capitals = { France: ["Paris", "Lyon"], Japan: ["Tokyo", "Osaka"], Egypt: ["Cairo", "Luxor"] };
      const means = [];
      for (const index of [0, 1]) {
        const rows = Object.entries(capitals).map(([country, cities]) => ({
          question: `What is the capital of ${country}?`,
          said: cities[index],
          truth: cities[0],
        }));
        const judge = [
          "--rubric",
          "The output names the same city as the reference.",
          "--judge-reasoning-effort",
          "none",
        ];
        const { results } = await evaluate(csv(rows), "--output", "said", "--expected", "truth", ...judge, ...flags);
        means.push(results[0].mean);
      }
      expect(means[0]).toBeGreaterThan(means[1]);
    },
  );

  test("reasoning that the server leaves in the text is not output, and a limit that cuts it off is a flaw", async () => {
    const app = await startApp();
    const task = await makeTask(app);
    const { id } = await app.call("create_run_config", {
      task_id: task.id,
      model: `custom/${await modelName()}`,
      base_url: url,
      system: "Think step by step inside <think> tags before you answer. /think",
      parameters: { temperature: 0, extra_body: { reasoning_format: "none" } },
    });
    const input = "What is 2 + 3? Reply with the digit alone.";
    const { output } = await app.call("try_run_config", { id, input });
    console.log(output);
    expect(output).toMatchObject({ text: expect.stringContaining("5"), reasoning: expect.stringMatching(/\w/) });
    expect(output.text).not.toContain("think>");
    const limited = await app.call("derive_run_config", { id, parameters: { max_tokens: 8 } });
    const cutOff = await app.call("try_run_config", { id: limited.id, input });
    expect(cutOff.output).toMatchObject({ text: "", flaw: { kind: "truncated" } });
  });

  test("as the assistant it calls a tool, and answers from the result", async () => {
    const data = ["--data", tempDir()];
    await runCli(["import", tempFile("Zebra sightings.csv", "text,label\nStripes,yes\n"), ...data]);
    const model = ["--model", `custom/${await modelName()}`, "--base-url", url, "--reasoning-effort", "none"];
    const chat = spawnCli(["chat", ...data, ...model, "--extra-body", '{"temperature": 0}']);
    chat.child.stdin.end("Call get_overview, then tell me the name of my task.\n");
    const { code, stdout, stderr } = await chat.ended;
    console.log(stderr, stdout);
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/Zebra sightings/i) });
  });
});
