// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";
import { publicData } from "../support/requirements.ts";

const folder = publicData("bbh");

// The accuracies of code-davinci-002 in Suzgun et al. 2022, from the outputs that its authors recorded.
test.skipIf(!folder).each([
  ["date_understanding", 250, "63.6", "87.2"],
  ["navigate", 250, "50.4", "96.4"],
  ["penguins_in_a_table", 146, "66.4", "79.5"],
  ["word_sorting", 250, "50.4", "40.4"],
])(
  "BIG-Bench Hard's %s gives its published accuracies, and again with no model call",
  async (task, total, direct, cot) => {
    const read = (kind: string) => JSON.parse(readFileSync(join(folder, kind, `${task}.json`), "utf8"));
    const inputs = read("tasks").examples.map(({ input }) => input);
    const recordings = { direct: read("direct").outputs, cot: read("cot").outputs };
    const model = await startModel((request) => recordings[request.model][inputs.indexOf(request.lastText)].prediction);
    const command = ["eval", join(folder, "tasks", `${task}.json`), "--data", tempDir(), "--base-url", model.url];
    async function accuracy(...flags: string[]) {
      const { code, stdout, stderr } = await runCli([
        ...command,
        "--prompt",
        "{{input}}",
        "--expected",
        "target",
        "--json",
        ...flags,
      ]);
      expect(code, stderr).toBe(0);
      const [result] = JSON.parse(stdout).results;
      expect(result).toMatchObject({ total, scored: total, errors: 0 });
      return (result.mean * 100).toFixed(1);
    }

    expect(await accuracy("--model", "custom/direct")).toBe(direct);
    const reasoned = ["--model", "custom/cot", "--extract", "(?s).*the answer is (.*?)\\.?\\s*$"];
    expect(await accuracy(...reasoned)).toBe(cot);
    const calls = model.requests.length;
    expect(await accuracy(...reasoned)).toBe(cot);
    expect(model.requests).toHaveLength(calls);
  },
);
