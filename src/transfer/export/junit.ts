import { inputGist, inputText } from "../../core/workspace/template.ts";
import type { ResultRow } from "../../evals/index.ts";
import type { View } from "../../evals/results/view.ts";

const NAME_CHARACTERS = 80;

/** What XML has no way to write, NUL and terminal escapes among it, becomes the replacement character. */
const escaped = (text: string): string =>
  text
    .replace(/[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu, "\uFFFD")
    .replace(/[<>&"\r]/g, (character) => `&#${character.charCodeAt(0)};`);

const attributes = (values: Record<string, string | number>): string =>
  Object.entries(values)
    .map(([name, value]) => ` ${name}="${escaped(String(value))}"`)
    .join("");

const noCounts = () => ({ tests: 0, failures: 0, errors: 0 });

/** A suite for each run config, and a case for each result. A suite's counts precede it, so the rows are read twice. */
export async function* junit(view: View, rows: () => AsyncIterable<ResultRow>): AsyncGenerator<string> {
  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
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
  const start = `    <testcase${attributes({ name, classname, time: (row.latency_ms ?? 0) / 1000 })}`;
  if (row.error === null && !row.failed) return `${start}/>\n`;

  const parts = { Input: input, Expected: row.item.expected, Output: row.output, Reason: row.reason };
  const details = Object.entries(parts).flatMap(([title, text]) => (text === null ? [] : `${title}: ${text}`));
  const [tag, message] =
    row.error === null ? ["failure", `${score.name}: ${row.scores?.[score.key]}`] : ["error", row.error];
  return `${start}>\n      <${tag}${attributes({ message })}>${escaped(details.join("\n"))}</${tag}>\n    </testcase>\n`;
}
