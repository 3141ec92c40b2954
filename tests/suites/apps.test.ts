// @module-tag slow
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { python } from "../apps/support.ts";
import { startModel } from "../support/model.ts";
import { startServer } from "../support/process.ts";
import { doubler, repository } from "./support.ts";

test.for(["typescript", ...(python ? ["python"] : [])])(
  "init writes a suite in %s that passes, and overwrites nothing",
  async (language) => {
    const { whetstone, run, write, read } = repository(language === "python" ? { "pyproject.toml": "" } : {});
    expect((await whetstone("init")).stdout).toContain(language === "python" ? "app.py" : "app.ts");
    const { code, json } = await run();
    expect([code, json.results]).toMatchObject([0, [{ target: "main", scored: 5, mean: 0.8 }]]);

    write({ "evals/answer.md": "Mine." });
    expect((await whetstone("init")).code).toBe(2);
    expect((await whetstone("init", "--github")).code).toBe(0);
    expect(read("evals/answer.md")).toBe("Mine.");
    expect(readFileSync("docs/guides/gate-a-pull-request.md", "utf8")).toContain(read(".github/workflows/evals.yml"));
  },
);

test.skipIf(!python)(
  "a Python app and a model share one file of rows, a check and a scorer in TypeScript",
  { tags: "smoke" },
  async () => {
    const model = await startModel(doubler);
    const { run } = repository(
      {
        "evals/whetstone.yaml": `
data: { file: questions.csv, input: [question], expected: answer }
targets:
  - { name: main, app: "./bot.py:answer", prompts: { answer: ./answer.md }, secrets: { KEY: "\${BOT_KEY}" } }
  - { name: plain, model: custom/task, base_url: "${model.url}", prompt: "Answer: {{question}}" }
judges:
  - { name: correct, type: contains }
  - { name: brief, scorer: ./brief.ts }
  - { type: latency }
gates:
  - { score: correct, min: 0.8 }
  - { score: latency, max: 1000000 }
`,
        "evals/questions.csv": "question,answer\n1,2\n2,4\n",
        "evals/answer.md": "Twice",
        "evals/bot.py": `import os
def answer(input, prompts):
    assert os.environ["KEY"] == "a-long-secret"
    return f"{prompts['answer']} is {int(input['question']) * 2}"`,
        "evals/brief.ts": "export default ({ output }: { output: string }) => output.length < 5;",
      },
      { BOT_KEY: "a-long-secret" },
    );
    const { code, json } = await run("evals");
    expect(json.results).toMatchObject([
      { scores: { correct: { mean: 1 }, brief: { mean: 0 } } },
      { scores: { correct: { mean: 1 }, brief: { mean: 1 } } },
    ]);
    expect([code, json.name, json.gates.length]).toEqual([0, "evals", 4]);
  },
);

const SHOUT = `import { defineSuite } from "whetstone";
import { Levenshtein } from "autoevals";

console.log("Loading");
const tone: string = "Be loud.";

export default defineSuite({
  data: ["one", "two"].map((input) => ({ input, expected: input.toUpperCase() })),
  targets: [{ name: "main", prompts: { tone }, app: async (word, { prompts }) => prompts.tone.includes("loud") ? word.toUpperCase() : word }],
  judges: [{ scorer: Levenshtein }, { name: "short", scorer: ({ output }) => output.length < 4 }],
  gates: [{ score: "short", min: 1 }],
});
`;

function withAutoevals(files: Record<string, string>) {
  const repo = repository(files);
  mkdirSync(join(repo.dir, "node_modules"));
  symlinkSync(resolve("node_modules/autoevals"), join(repo.dir, "node_modules/autoevals"));
  return repo;
}

test("a *.eval.ts has its functions in place, and its mistakes have lines", async () => {
  const { run, write } = withAutoevals({ "shout.eval.ts": SHOUT });
  const { code, json } = await run();
  expect([code, json]).toMatchObject([
    0,
    { name: "shout", results: [{ scores: { levenshtein: { mean: 1 }, short: { mean: 1 } } }] },
  ]);

  const quick = SHOUT.replace('import { Levenshtein } from "autoevals";', "const Levenshtein = () => 1;");
  for (const [from, to, message] of [
    ["min: 1", 'min: "1"', ":11: gates.0.min must be a number."],
    ['"Be loud."', "missing()", ":5: missing is not defined"],
    ['"Be loud."', "= 1", ":5: This is not valid code."],
    ["{ tone }", "{ tone: () => tone }", ":9: targets.0.prompts.tone is a function."],
    ["export default", "export const suite =", ": It has no default export."],
  ]) {
    write({ "shout.eval.ts": quick.replace(from, to) });
    expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining(`error: shout.eval.ts${message}`) });
  }
});

test("--watch runs again when the app's code or a prompt changes, and outlives a mistake", async () => {
  const app = (factor: number) => `import { appendFileSync } from "node:fs";
import { factor } from "./lib/factor.js";
export default (n, { prompts }) => (appendFileSync("calls.json", "x"), prompts.sign + n * factor * ${factor});`;
  const suite = 'data: [{ input: "1", expected: "2" }]\ntargets: [{ app: app.js, prompts: { sign: sign.txt } }]\n';
  const { start, write, read } = repository({
    "whetstone.yaml": suite,
    "app.js": app(1),
    "lib/factor.js": "export const factor = 3;",
    "sign.txt": "",
  });
  const watching = start("run", "--watch");
  const rounds = () => watching.output.stderr.split("Watching for changes").length - 1;
  async function after(files: Record<string, string>) {
    const before = rounds();
    write(files);
    await expect.poll(rounds, { timeout: 60_000 }).toBe(before + 1);
  }
  await after({});
  await after({ "lib/factor.js": "export const factor = 2;" });
  await after({ "whetstone.yaml": `${suite}gates: 3` });
  await after({ "whetstone.yaml": suite });
  await after({ "sign.txt": "-" });
  const { code, stdout, stderr } = await watching.kill("SIGINT");
  expect(stdout.match(/(?<=app\.js +)[\d.]+%/g)).toEqual(["0.0%", "100.0%", "100.0%", "0.0%"]);
  expect(stderr).toContain("error: whetstone.yaml:3: gates must be a list.");
  expect([code, read("calls.json")]).toEqual([0, "xxxx"]);
});

test("pull writes a winner to prompt files and into the suite, and keeps an edit that was never run", async () => {
  const server = await startServer();
  const model = await startModel(doubler);
  const yaml = `# The bot.
data: [{ input: "1", expected: "2" }]
targets:
  - name: bot
    app: ./bot.js
    prompts: { answer: ./answer.md, tone: Kind. } # Both are tuned.
  - name: plain
    model: custom/task
    base_url: ${model.url}
    prompt: |
      Double {{input}}

    temperature: 0 # Steady.
`;
  const code = `const tone = "Kind.";\nexport default { data: [{ input: "1", expected: "2" }], targets: [{ app: () => "2", prompts: { tone } }] };\n`;
  const files = {
    "whetstone.yaml": yaml,
    "bot.js": 'export default () => "2";',
    "answer.md": "Old.\n",
    "code.eval.ts": code,
  };
  const { run, whetstone, read, write } = repository(files, { WHETSTONE_DATA: server.dataDir });
  const [bot, plain] = (await run()).json.results.map(({ run_config_id }) => run_config_id);
  const derive = (id: string, changes: object) => server.call("derive_run_config", { id, ...changes });

  const winner = await derive(bot, { prompts: { answer: "New.\n", tone: "Firm: very.\nBrief." } });
  await server.call("move_label", { label: "production", run_config_id: winner.id });
  write({ "answer.md": "Half an edit" });
  expect(await whetstone("pull", "--label", "production")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(":6: This prompt has been edited"),
  });
  write({ "answer.md": "Old.\n" });
  expect((await whetstone("pull", "--label", "production", "--dry-run")).stdout).toContain("-Old.\n+New.");
  expect([read("answer.md"), read("whetstone.yaml")]).toEqual(["Old.\n", yaml]);
  await whetstone("pull", "--label", "production");

  await derive(plain, {
    name: "Careful",
    system: "notes.md",
    template: "Think.\n\nDouble {{input}}\n",
    parameters: { temperature: 1 },
  });
  expect((await whetstone("pull", "--run-config", "careful")).stderr).toContain("Add them: temperature: 1.");
  expect([read("answer.md"), read("whetstone.yaml")]).toEqual([
    "New.\n",
    yaml
      .replace("Kind.", '"Firm: very.\\nBrief."')
      .replace("    model:", '    system: {"text":"notes.md"}\n    model:')
      .replace("      Double", "      Think.\n\n      Double"),
  ]);

  const [{ run_config_id }] = (await run("code.eval.ts")).json.results;
  const tone = "Use `ticks`,\n\\ and $" + "{this}.";
  await whetstone("pull", "code.eval.ts", "--run-config", (await derive(run_config_id, { prompts: { tone } })).id);
  const [rewritten] = (await run("code.eval.ts")).json.results;
  expect((await server.call("get_run_config", { id: rewritten.run_config_id })).prompts).toEqual({ tone });
});
