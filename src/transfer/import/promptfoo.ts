import { clip } from "../../core/format.ts";
import type { JsonObject } from "../../core/json.ts";
import { ItemCheck } from "../../core/judges/checks/index.ts";
import { CHECK_LEFT_OUT } from "../../core/transfer/dropped-checks.ts";
import { parseTemplate } from "../../core/workspace/template.ts";
import { textOf } from "../read/cells.ts";
import { findColumn } from "../read/names.ts";
import type { Row } from "../read/table.ts";

export const isPromptfooColumn = (column: string): boolean =>
  /^__(expected|description|metadata|prefix|suffix|metric|threshold|config)/i.test(column);

const CODE = new Set(["javascript", "fn", "eval", "python", "ruby", "file"]);

/** Types that Whetstone has no check for. Any other text before a colon is part of a value to compare with. */
const UNSUPPORTED = new Set(
  `answer-relevance bleu classifier context-faithfulness context-recall context-relevance contains-html contains-sql
  contains-xml cost factuality finish-reason g-eval gleu guardrails is-html is-refusal is-sql is-valid-function-call
  is-valid-openai-function-call is-valid-openai-tools-call is-xml latency levenshtein meteor model-graded-closedqa
  model-graded-factuality moderation perplexity perplexity-score rouge-n select-best similar webhook word-count`.split(
    /\s+/,
  ),
);

/** A comma list, where `\,` is a comma in a value and quotes may hold one together. */
const listOf = (text: string): string[] =>
  (text.match(/\s*"[^"]*"\s*(?=,|$)|(?:\\,|[^,])+/g) ?? [])
    .map((value) =>
      value
        .trim()
        .replace(/^"(.*)"$/s, "$1")
        .replaceAll("\\,", ","),
    )
    .filter((value) => value !== "");

/** Puts the row's cells in the place of each `{{column}}`, as promptfoo does in a check's value. */
function fillerFor({ cells }: Row, warn: (message: string) => void): (value: string) => string {
  const columns = [...cells.keys()];
  return (value) => {
    let isLeftOver = value.includes("{%");
    const parts = parseTemplate(value).map((part) => {
      if (typeof part === "string") return part;
      const column = findColumn(columns, part.variable);
      isLeftOver ||= column === undefined;
      return column === undefined ? `{{${part.variable}}}` : textOf(cells.get(column));
    });
    if (isLeftOver) warn("A check has template syntax other than a {{column}}. That is kept as text.");
    return parts.join("");
  };
}

/** The check that does what an assertion of this type does. `list` is its value where that is a list already. */
export function checkFor(type: string, value: string, list = listOf(value)): object | undefined {
  const contains = /^(i?)contains(?:-(all|any))?$/.exec(type);
  if (contains) {
    const [, folded, match] = contains;
    return {
      type: "contains",
      values: match ? list : [value],
      ...(match && { match }),
      ...(folded && { ignore_case: true }),
    };
  }
  switch (type) {
    case "equals":
      return { type: "exact", value };
    case "starts-with":
      return { type: "starts_with", value };
    case "regex":
      return { type: "regex", pattern: value };
    case "is-json":
      return { type: "valid_json" };
    case "contains-json":
      return { type: "contains_json" };
    case "llm-rubric":
    case "grade":
      return { type: "llm_rubric", rubric: value };
    default:
      return undefined;
  }
}

/** `[not-]type[(threshold)][:value]` */
const ASSERTION = /^(not-)?([a-z-]+)(?:\(([\d.]+)\))?(?::(.*))?$/s;

/** An assertion, or a bare value to equal. */
function parseCheck(cell: string, fill: (value: string) => string, warn: (message: string) => void): ItemCheck[] {
  const [, not, type = "", threshold, value] = ASSERTION.exec(cell.trim()) ?? [];
  const hasArgument = value !== undefined || threshold !== undefined;
  function leftOut(why: string, what = "The check"): ItemCheck[] {
    warn(`${why} ${what} ${CHECK_LEFT_OUT}`);
    return [{ type: "unsupported", source: clip(cell.trim(), 190) }];
  }
  if (CODE.has(type) && hasArgument) return leftOut(`A ${type}: check is code, which is unsupported and never run.`);
  if (UNSUPPORTED.has(type) && (hasArgument || type.includes("-"))) return leftOut(`A ${type} check is unsupported.`);

  const template = value?.trim() ?? "";
  const mayBeCheck = hasArgument || type.endsWith("-json");
  const known = mayBeCheck ? checkFor(type, fill(template), listOf(template).map(fill)) : undefined;
  if (!known) return [{ type: "exact", value: fill(cell) }];
  if (value?.trim().startsWith("file://")) return leftOut("A check refers to another file.");
  if (threshold) warn("A check's threshold was left out: it passes or fails.");
  const schema = type.endsWith("-json") && value?.trim() ? leftOut("A JSON check has a schema.", "The schema") : [];
  const check = ItemCheck.safeParse({ ...known, ...(not && { negate: true }) });
  return check.success ? [check.data, ...schema] : leftOut(`A ${type} check has no value, or too long a one.`);
}

/** What a row's `__` columns say. */
export function readPromptfoo(
  row: Row,
  warn: (message: string) => void,
): { checks: ItemCheck[]; metadata: JsonObject } {
  const checks: ItemCheck[] = [];
  const metadata: Array<[string, string | string[]]> = [];
  for (const [column, cell] of row.cells) {
    const text = textOf(cell);
    if (!isPromptfooColumn(column)) {
      if (text.startsWith("file://"))
        warn("A variable names a file. It is kept as text: put the file's content there.");
      continue;
    }
    if (text.trim() === "") continue;
    const [, key, isList] = /^__metadata:\s*(.+?)(\[\])?$/i.exec(column) ?? [];
    if (key !== undefined) metadata.push([key, isList ? listOf(text) : text]);
    else if (/^__description$/i.test(column)) metadata.push(["description", text]);
    else if (/^__expected\d*$/i.test(column)) checks.push(...parseCheck(text, fillerFor(row, warn), warn));
    else {
      metadata.push([column, text]);
      warn(`The column ${column} has no effect here. It is kept as metadata.`);
    }
  }
  return { checks, metadata: Object.fromEntries(metadata) };
}

const ALIASES: Record<string, string> = { fn: "javascript", eval: "javascript", grade: "llm-rubric" };

function assertionIn(cell: string): JsonObject {
  if (cell.startsWith("file://")) return { type: /\.py(:\w+)?$/.test(cell) ? "python" : "javascript", value: cell };
  const [, not = "", type = "", threshold, value] = ASSERTION.exec(cell.trim()) ?? [];
  const isType = CODE.has(type) || UNSUPPORTED.has(type) || checkFor(type, "") !== undefined;
  if (!isType || !(value !== undefined || threshold || /^is-|-json$/.test(type)))
    return { type: "equals", value: cell };
  return {
    type: not + (ALIASES[type] ?? type),
    value: value?.trim(),
    threshold: threshold ? Number(threshold) : undefined,
  };
}

/** A row as a test of a promptfoo config, code included. It is for `whetstone run`: an import never runs code. */
export function testInRow(row: Row): JsonObject {
  const cells = [...row.cells].map(([column, cell]): [string, string] => [column, textOf(cell)]);
  const given = (name: RegExp): string[] => cells.flatMap(([column, text]) => (name.test(column) && text ? text : []));
  const [threshold] = given(/^__threshold$/i);
  return {
    description: given(/^__description$/i)[0],
    vars: Object.fromEntries(cells.filter(([column]) => !isPromptfooColumn(column))),
    assert: given(/^__expected\d*$/i).map(assertionIn),
    threshold: threshold === undefined ? undefined : Number(threshold),
    options: { prefix: given(/^__prefix$/i)[0], suffix: given(/^__suffix$/i)[0] },
    metadata: readPromptfoo(row, () => {}).metadata,
  };
}
