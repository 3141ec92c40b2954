import { dirname } from "node:path";
import { invalid, messageOf } from "../../../core/errors.ts";
import { clip, oneLine } from "../../../core/format.ts";
import type { JsonObject } from "../../../core/json.ts";
import { createNamer } from "../../../core/namer.ts";
import { splitReference } from "../../../core/programs/program.ts";
import { inputText } from "../../../core/workspace/template.ts";
import { fingerprintOf } from "../../../workspace/hash.ts";
import type { AppPlan } from "./apps.ts";
import { type RowAssertions, translateAssertions } from "./assertions.ts";
import { Config, type Provider } from "./config.ts";
import { appExport, moduleOf, writeModule } from "./module.ts";
import { dataIn, noteUnknown, type Project, parseAs, resolveReferences } from "./project.ts";
import { asMessages, asText, type Prompt, readPrompts, renderPrompt, type Translated } from "./prompts.ts";
import { appOf, modelOf, readProviders } from "./providers.ts";
import { ASSERTIONS_KEY } from "./scorer.ts";
import { readTests, type TestCase } from "./tests.ts";

/** A config as a suite, or the section in which it has a mistake. */
export type Translation =
  { suite: JsonObject; unsupported: string[]; files: string[] } | { mistake: string; section: string };

/** These decide only what promptfoo shows, stores or shares. */
const FOR_PROMPTFOO = [
  "$schema",
  "description",
  "tags",
  "metadata",
  "sharing",
  "outputPath",
  "writeLatestResults",
  "commandLineOptions",
  "assertionTemplates",
  "definitions",
];

export async function translateConfig(path: string): Promise<Translation> {
  const project: Project = { folder: dirname(path), env: process.env, files: new Set(), unsupported: new Set() };
  let section = "";
  try {
    const config = parseAs(Config, resolveReferences(project, dataIn(project, path)), "the config");
    project.env = { ...process.env, ...config.env };
    noteUnknown(project, "The section", config, [...Object.keys(Config.shape), ...FOR_PROMPTFOO]);

    section = "tests";
    const tests = await readTests(project, config);
    const assertions: RowAssertions[] = [];
    for (const test of tests) assertions.push(await translateAssertions(project, test));

    section = "prompts";
    const prompts: RenderedPrompt[] = [];
    for (const prompt of readPrompts(project, config)) {
      const texts: string[] = [];
      for (const test of tests) texts.push(await renderPrompt(project, prompt, test));
      prompts.push({ prompt, texts });
    }

    section = "providers";
    const { targets, apps, columns } = targetsOf(project, path, readProviders(project, config), prompts, tests);
    if (targets.length === 0)
      throw invalid(`It has no provider that can be run. ${[...project.unsupported].join(" ")}`);

    section = "tests";
    const inCode = Object.fromEntries(
      assertions.flatMap(({ inCode }) => (inCode ? [[fingerprintOf(inCode), inCode]] : [])),
    );
    const hasCode = Object.keys(inCode).length > 0;
    const codeFiles = [...project.files].filter((file) => splitReference(file) !== null);
    if (hasCode || apps.size > 0) writeModule(path, { apps, assertions: inCode, codeFiles });
    const scorer = { name: "Code", scorer: `${moduleOf(path)}:assertions` };
    const suite = {
      data: rowsOf(tests, assertions, columns),
      targets,
      judges: [checksJudge(project, tests, assertions), ...(hasCode ? [scorer] : [])],
      all_must_pass: true,
      gates: [{ min: Number(project.env.PROMPTFOO_PASS_RATE_THRESHOLD ?? 100) / 100 }],
      repeats: config.evaluateOptions?.repeat,
      concurrency: config.evaluateOptions?.maxConcurrency,
    };
    return { suite, unsupported: [...project.unsupported], files: [...project.files] };
  } catch (error) {
    return { mistake: messageOf(error), section };
  }
}

interface RenderedPrompt {
  prompt: Prompt;
  /** For each test. */
  texts: string[];
}

const asName = (text: string): string => clip(oneLine(text), 180) || "Unnamed";

/** One target for each provider and prompt. */
function targetsOf(
  project: Project,
  path: string,
  providers: Provider[],
  prompts: RenderedPrompt[],
  tests: TestCase[],
) {
  const targets: JsonObject[] = [];
  const apps = new Map<number, AppPlan>();
  const columns: Array<NonNullable<Translated["column"]>> = [];
  const unique = createNamer();

  for (const [index, provider] of providers.entries()) {
    const { id, label = id } = provider;
    const model = modelOf(project, provider);
    const app = model ? undefined : appOf(project, provider);
    if (app) apps.set(index, app);
    else if (!model) project.unsupported.add(`The provider ${id} is unsupported, and was not run.`);
    else if (provider.transform)
      project.unsupported.add(`The \`transform\` of ${id} is unsupported. Give it to the tests.`);

    for (const [at, { prompt, texts }] of prompts.entries()) {
      if (!(model || app) || provider.prompts?.includes(prompt.label) === false) continue;
      const translated = (model ? asMessages : asText)(prompt, at + 1, tests, texts);
      if (!translated) {
        project.unsupported.add(`The prompt "${prompt.label}" has turns that are not text, and was not run on ${id}.`);
        continue;
      }
      const { system, template, column } = translated;
      if (column) columns.push(column);
      const name = unique(asName(prompts.length > 1 ? `${label}: ${prompt.label}` : label));
      const text = { text: template };
      targets.push(
        model
          ? { name, ...model, system: system && { text: system }, prompt: text }
          : {
              name,
              app: `${moduleOf(path)}:${appExport(index)}`,
              prompts: { prompt: text },
              ...secretsOf(project, provider),
            },
      );
    }
  }
  return { targets, apps, columns };
}

/** A server that is already running has an environment of its own, so it is handed the variables that a provider names. */
function secretsOf({ env }: Project, provider: Provider): { secrets: JsonObject } {
  const names = [...JSON.stringify(provider).matchAll(/\{\{\s*env\.(\w+)/g)].map(([, name = ""]) => name);
  return { secrets: Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : []))) };
}

function rowsOf(tests: TestCase[], assertions: RowAssertions[], columns: Array<{ name: string; values: unknown[] }>) {
  const unique = createNamer();
  return tests.map(({ description, vars, metadata }, index) => {
    const { checks, inCode } = assertions[index] ?? { checks: [] };
    return {
      id: unique(asName(description ?? inputText(vars))),
      input: { ...vars, ...Object.fromEntries(columns.map(({ name, values }) => [name, values[index]])) },
      checks,
      metadata: { ...metadata, description, [ASSERTIONS_KEY]: inCode && fingerprintOf(inCode) },
    };
  });
}

/** Rubrics are all judged by one model: the first that a test or an assertion names, or else the first target's. */
function checksJudge(project: Project, tests: TestCase[], assertions: RowAssertions[]): JsonObject {
  const judge = { name: "Checks", type: "item_checks", ignore_unsupported: true, pass_without_checks: true };
  const checks = assertions.flatMap((each) => each.checks);
  if (assertions.every(({ checks, inCode }) => !inCode && checks.length > 0) && checks.every(isUnsupported)) {
    throw invalid(`None of its assertions can be run. ${[...project.unsupported].join(" ")}`);
  }
  if (!checks.some(({ type }) => type === "llm_rubric")) return judge;
  const [first, ...others] = tests.flatMap((test) => test.assertions.flatMap((it) => it.provider ?? test.grader ?? []));
  if (!first) return judge;
  for (const { id } of others) {
    if (id !== first.id) project.unsupported.add(`A second grader, ${id}, is unsupported. ${first.id} judged for it.`);
  }
  const grader = modelOf(project, first);
  if (!grader) throw invalid(`The grader ${first.id} is unsupported. Name a model in defaultTest.options.provider.`);
  return { ...judge, model: grader.model, base_url: grader.base_url };
}

const isUnsupported = ({ type }: { type: string }): boolean => type === "unsupported";
