import { z } from "zod";
import type { Client } from "../../core/client.ts";
import { isFailure } from "../../core/evals/scores.ts";
import { clip } from "../../core/format.ts";
import { linesOf } from "../../core/lines.ts";
import type { GateResult } from "../../core/suites/gates.ts";
import { attributes, type TestCase, testCaseXml, XML_DECLARATION } from "../../core/transfer/junit.ts";
import { ItemInput } from "../../core/workspace/items.ts";
import { inputText } from "../../core/workspace/template.ts";
import { gateTitle } from "./report.ts";
import type { SuiteRun } from "./run-suite.ts";

const LONGEST_DETAIL = 10_000;

const Text = z
  .string()
  .transform((text) => clip(text, LONGEST_DETAIL))
  .nullable();

const ExportedResult = z.looseObject({
  item_id: z.string(),
  repeat: z.number(),
  input: ItemInput,
  expected: Text,
  output: Text,
  reason: Text,
  error: Text,
  latency_ms: z.number().nullable(),
});

interface TestSuite {
  name: string;
  cases: TestCase[];
}

const GATE_TAGS = { failed: "failure", undecided: "error", skipped: "skipped" } as const;

function gateCase(classname: string, gate: GateResult): TestCase {
  const problem = gate.status === "passed" ? null : { tag: GATE_TAGS[gate.status], message: gate.message };
  return { name: gateTitle(gate), classname, seconds: 0, problem };
}

/** A case is named by its row's key, so that CI can follow it from one run to the next. */
async function rowCases(client: Client, { scores }: SuiteRun, jobId: string, classname: string): Promise<TestCase[]> {
  const keys = new Map(scores.rows.map(({ item_id, key }) => [item_id, key]));
  const { body } = await client.open("export_results", { job_ids: [jobId], format: "jsonl" });
  const cases: TestCase[] = [];
  for await (const line of linesOf(body ?? [])) {
    const row = ExportedResult.parse(JSON.parse(line));
    const failed = scores.scores.flatMap((score) => {
      const value = row[`score_${score.key}`];
      return typeof value === "number" && isFailure(value, score) ? `${score.name}: ${value}` : [];
    });
    const details = {
      Input: Text.parse(inputText(row.input)),
      Expected: row.expected,
      Output: row.output,
      Reason: row.reason,
    };
    const message = row.error ?? failed.join(", ");
    cases.push({
      name: `${keys.get(row.item_id) ?? row.item_id}${row.repeat > 0 ? ` (repeat ${row.repeat + 1})` : ""}`,
      classname,
      seconds: (row.latency_ms ?? 0) / 1000,
      problem: message === "" ? null : { tag: row.error === null ? "failure" : "error", message, details },
    });
  }
  return cases;
}

function countsOf(cases: TestCase[]): Record<string, number> {
  const count = (tag: string): number => cases.filter(({ problem }) => problem?.tag === tag).length;
  return { tests: cases.length, failures: count("failure"), errors: count("error"), skipped: count("skipped") };
}

/** A test suite for each target's rows, and one for each suite's gates. */
export async function junitOf(client: Client, runs: SuiteRun[]): Promise<string> {
  const suites: TestSuite[] = [];
  for (const run of runs) {
    for (const [index, job] of run.jobs.entries()) {
      const name = `${run.name}.${run.scores.targets[index]}`;
      suites.push({ name, cases: await rowCases(client, run, job.id, name) });
    }
    const name = `${run.name}.gates`;
    const cases = run.gates.map((gate) => gateCase(name, gate));
    // Rows that were never run have no case of their own.
    const problem = { tag: "error", message: run.gaps.join("\n") } as const;
    if (run.gaps.length > 0) cases.push({ name: "The run is complete", classname: name, seconds: 0, problem });
    if (cases.length > 0) suites.push({ name, cases });
  }
  const parts = suites.map(
    ({ name, cases }) =>
      `  <testsuite${attributes({ name, ...countsOf(cases) })}>\n${cases.map(testCaseXml).join("")}  </testsuite>\n`,
  );
  const total = countsOf(suites.flatMap(({ cases }) => cases));
  return `${XML_DECLARATION}<testsuites${attributes({ name: "Whetstone", ...total })}>\n${parts.join("")}</testsuites>\n`;
}
