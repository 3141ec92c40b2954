import { createReadStream, statSync } from "node:fs";
import { basename } from "node:path";
import { z } from "zod";
import { tooLarge } from "../../../core/errors.ts";
import { formatCount } from "../../../core/format.ts";
import { isJsonObject, JsonObject } from "../../../core/json.ts";
import { MAX_ROWS } from "../../../core/transfer/limits.ts";
import { testInRow } from "../../../transfer/import/promptfoo.ts";
import { withTable } from "../../../transfer/read/open.ts";
import { codeFile, runCode } from "./code.ts";
import { type Assertion, type Config, type Provider, Test } from "./config.ts";
import {
  dataIn,
  expandDataFiles,
  FILE_URL,
  filesAt,
  isDataFile,
  noteUnknown,
  type Project,
  parseAs,
  textIn,
} from "./project.ts";

/** One row: a test with `defaultTest` merged in, and one value for each variable. */
export interface TestCase {
  description?: string;
  vars: JsonObject;
  assertions: Assertion[];
  threshold?: number;
  metadata: JsonObject;
  transform?: string;
  prefix?: string;
  suffix?: string;
  grader?: Provider;
}

const TEST_FIELDS = ["description", "vars", "assert", "threshold", "metadata", "options"];
const OPTIONS = ["transform", "prefix", "suffix", "provider", "disableVarExpansion", "timeout", "runSerially"];
const NOT_TEXT = /\.(pdf|png|jpe?g|gif|webp|mp[34]|wav|webm|[cm]?[jt]s|py)$/i;

const Scenario = z.object({ config: z.array(z.unknown()), tests: z.unknown().optional() });

export async function readTests(project: Project, config: Config): Promise<TestCase[]> {
  const [defaults = {}] = await testsIn(project, config.defaultTest ?? []);
  const tests = await testsIn(project, config.tests ?? []);
  for (const given of expandDataFiles(project, config.scenarios ?? [])) {
    const scenario = parseAs(Scenario, given, "a scenario");
    const own = await testsIn(project, scenario.tests ?? {});
    for (const setting of await testsIn(project, scenario.config)) {
      for (const test of own) tests.push(merge(project, setting, test));
    }
  }
  const cases: TestCase[] = [];
  for (const test of tests.length > 0 ? tests : [{}]) {
    for (const each of casesOf(project, merge(project, defaults, test))) cases.push(each);
    if (cases.length > MAX_ROWS) throw tooManyTests();
  }
  return cases;
}

const tooManyTests = (): Error =>
  tooLarge(`It has over ${formatCount(MAX_ROWS)} tests, counting each combination of variables that are lists.`);

async function testsIn(project: Project, given: unknown): Promise<Test[]> {
  if (Array.isArray(given)) {
    const lists = [];
    for (const entry of given) lists.push(await testsIn(project, entry));
    return lists.flat();
  }
  const { path, config } = typeof given === "string" ? { path: given, config: undefined } : Object(given);
  if (typeof path !== "string") {
    const test = parseAs(Test, given, "a test");
    noteUnknown(project, "A test's", test, TEST_FIELDS);
    noteUnknown(project, "The option", test.options ?? {}, OPTIONS);
    return [test];
  }
  if (/^(?!file)[a-z]+:\/\//.test(path)) {
    project.unsupported.add(`Tests from ${path} are unsupported. Save them in a file.`);
    return [];
  }
  const code = codeFile(project, path);
  if (code) return testsIn(project, await runCode(code, config ? { config } : {}, "generate_tests"));
  const lists = [];
  for (const file of filesAt(project, path)) lists.push(isDataFile(file) ? dataIn(project, file) : await tableIn(file));
  return testsIn(project, lists);
}

function tableIn(file: string): Promise<JsonObject[]> {
  const source = { name: basename(file), size: statSync(file).size, read: () => createReadStream(file) };
  return withTable(source, {}, new AbortController().signal, async ({ batches }) => {
    const tests: JsonObject[] = [];
    for await (const rows of batches) for (const row of rows) tests.push(testInRow(row));
    return tests;
  });
}

function varsOf(project: Project, { vars }: Test): JsonObject {
  if (typeof vars !== "string") return vars ?? {};
  return Object.assign({}, ...filesAt(project, vars).map((file) => parseAs(JsonObject, dataIn(project, file), vars)));
}

const merge = (project: Project, base: Test, test: Test): Test => ({
  ...base,
  ...test,
  vars: { ...varsOf(project, base), ...varsOf(project, test) },
  assert: [...(base.assert ?? []), ...(test.assert ?? [])],
  metadata: { ...base.metadata, ...test.metadata },
  options: { ...base.options, ...test.options },
});

function casesOf(project: Project, test: Test): TestCase[] {
  const { description, threshold, metadata = {}, options = {} } = test;
  const { transform, prefix, suffix, provider: grader } = options;
  let combinations: JsonObject[] = [{}];
  for (const [name, value] of Object.entries(varsOf(project, test))) {
    const isChoice = Array.isArray(value) && typeof value[0] === "string" && !options.disableVarExpansion;
    const values = (isChoice ? value : [value]).flatMap((each) => valuesOf(project, each));
    if (combinations.length * values.length > MAX_ROWS) throw tooManyTests();
    combinations = combinations.flatMap((others) => values.map((each) => ({ ...others, [name]: each })));
  }
  const common = { description, assertions: test.assert ?? [], threshold, metadata, transform, prefix, suffix, grader };
  return combinations.map((vars) => ({ ...common, vars: withOtherVariables(vars) }));
}

function valuesOf(project: Project, value: unknown): unknown[] {
  if (typeof value !== "string") return [value];
  if (!value.startsWith(FILE_URL)) return [value.replace(/\n$/, "")];
  if (NOT_TEXT.test(value)) {
    project.unsupported.add(`The variable ${value} is unsupported, as it is not a text file. Its name was sent.`);
    return [value];
  }
  return filesAt(project, value).map((file) =>
    /\.ya?ml$/i.test(file) ? JSON.stringify(dataIn(project, file)) : textIn(file).trim(),
  );
}

/** A variable may hold `{{another}}`. Nothing more of it is read as a template, since it may come from anywhere. */
function withOtherVariables(vars: JsonObject): JsonObject {
  const fill = (text: string, name: string): string =>
    text.replace(/\{\{\s*(\w+)\s*\}\}/g, (whole, other: string) =>
      other !== name && Object.hasOwn(vars, other) && !isJsonObject(vars[other]) ? String(vars[other]) : whole,
    );
  return Object.fromEntries(
    Object.entries(vars).map(([name, value]) => [name, typeof value === "string" ? fill(value, name) : value]),
  );
}
