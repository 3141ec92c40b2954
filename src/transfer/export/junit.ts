import { attributes, testCaseXml, XML_DECLARATION } from "../../core/transfer/junit.ts";
import { inputGist, inputText } from "../../core/workspace/template.ts";
import type { ResultRow } from "../../evals/index.ts";
import type { View } from "../../evals/results/view.ts";

const NAME_CHARACTERS = 80;

const noCounts = () => ({ tests: 0, failures: 0, errors: 0 });

/** A suite for each run config, and a case for each result. A suite's counts precede it, so the rows are read twice. */
export async function* junit(view: View, rows: () => AsyncIterable<ResultRow>): AsyncGenerator<string> {
  yield XML_DECLARATION;
  const total = noCounts();
  const suites = new Map(view.columns.map(({ config }) => [config.id, noCounts()]));
  for await (const row of rows()) {
    for (const counts of [total, suites.get(row.run_config.id) ?? noCounts()]) {
      counts.tests += 1;
      if (row.error !== null) counts.errors += 1;
      else if (row.failed) counts.failures += 1;
    }
  }

  yield `<testsuites${attributes({ name: view.evaluation.name, ...total })}>\n`;
  let open: string | undefined;
  for await (const row of rows()) {
    const { id, name } = row.run_config;
    if (id !== open) yield `${open ? "  </testsuite>\n" : ""}  <testsuite${attributes({ name, ...suites.get(id) })}>\n`;
    open = id;
    yield testCase(view, row);
  }
  yield `${open ? "  </testsuite>\n" : ""}</testsuites>\n`;
}

function testCase({ evaluation, score }: View, row: ResultRow): string {
  const input = inputText(row.item.input);
  const label = inputGist(row.item.input).slice(0, NAME_CHARACTERS).replace(/\s+/g, " ");
  const name = `${label} [${row.item.id}${row.repeat > 0 ? `, repeat ${row.repeat + 1}` : ""}]`;
  const classname = `${evaluation.name}.${row.run_config.name}`;
  const details = { Input: input, Expected: row.item.expected, Output: row.output, Reason: row.reason };
  const [tag, message] =
    row.error === null
      ? (["failure", `${score.name}: ${row.scores?.[score.key]}`] as const)
      : (["error", row.error] as const);
  const problem = row.error === null && !row.failed ? null : { tag, message, details };
  return testCaseXml({ name, classname, seconds: (row.latency_ms ?? 0) / 1000, problem });
}
