import { dirname, relative, sep } from "node:path";
import { stringify } from "yaml";
import { invalid } from "../core/errors.ts";
import { MOST_COLUMNS } from "../core/evals/results.ts";
import type { Score } from "../core/evals/scores.ts";
import { canonicalJson, isJsonObject, type JsonObject } from "../core/json.ts";
import { type JudgeSpec, pairwiseIn } from "../core/judges/index.ts";
import { shareScores, usualScore } from "../core/judges/panel.ts";
import type { Program } from "../core/programs/program.ts";
import { inlineText } from "../core/suites/texts.ts";
import { itemPages } from "../evals/results/scan.ts";
import { resolveView, type View } from "../evals/results/view.ts";
import type { Download, ReadContext } from "../operations/define.ts";
import type { Transfer } from "../transfer/index.ts";
import type { StoredItem, StoredRunConfig } from "../workspace/index.ts";
import type { SuiteExport } from "./definition.ts";
import { listSuites } from "./tasks.ts";

const toYaml = (value: unknown): string => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });

const isEmpty = (value: unknown): boolean =>
  value === null || value === undefined || (typeof value === "object" && Object.keys(value).length === 0);

const withoutEmpty = (fields: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));

/** A value that may be a credential is left to the environment. */
const fromEnvironment = (names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, `\${${name.toUpperCase().replace(/\W|^\d/g, "_")}}`]));

const withoutHeaders = ({ extra_headers, ...settings }: JsonObject): JsonObject => ({
  ...settings,
  extra_headers: isJsonObject(extra_headers) ? fromEnvironment(Object.keys(extra_headers)) : undefined,
});

/** One file that runs the same eval in another workspace. */
export async function exportSuite(services: Transfer, request: SuiteExport, context: ReadContext): Promise<Download> {
  const { workspace, evals } = services;
  const { db, caller } = context;
  const task = await workspace.tasks.get(db, (await evals.getEval(db, request.eval_id)).task_id);
  const run_config_ids = request.run_config_ids ?? [task.default_run_config_id ?? []].flat();
  const viewOf = (ids: string[]) => resolveView(evals.services, db, caller, { ...request, run_config_ids: ids });
  const asked = await viewOf(run_config_ids);
  // In a suite, a pairwise judge compares with the first target.
  const baseline = pairwiseIn(asked.judge.judge)?.baseline_id;
  const others = baseline && run_config_ids.every((id) => id === baseline) ? await viewOf([]) : asked;
  const view = baseline ? await viewOf([baseline, ...others.columns.map(({ config }) => config.id)]) : asked;
  if (view.columns.length === 0) throw invalid(`The eval "${view.evaluation.name}" has nothing to run. Run it first.`);
  const source = (await listSuites(db)).find(({ task_id }) => task_id === task.id)?.source;
  const folder = request.folder ?? (source && dirname(source));

  const targets: JsonObject[] = [];
  for (const { config } of view.columns.slice(0, MOST_COLUMNS))
    targets.push(await targetOf(services, context, config, folder));
  const { judge } = view.judge;
  const all_must_pass = judge.type === "panel" ? judge.all_must_pass : undefined;
  const head = {
    name: task.name,
    output_schema: task.output_schema,
    targets,
    all_must_pass,
    judges: judgesOf(view, folder),
  };

  async function* body(): AsyncGenerator<string> {
    yield `${toYaml(withoutEmpty(head))}data:\n`;
    for await (const items of itemPages(evals.services, db, view)) yield toYaml(items.map(rowOf));
  }
  return { filename: `${task.name}.eval.yaml`, contentType: "application/yaml; charset=utf-8", body: body() };
}

const rowOf = ({
  input,
  expected,
  also_accepted,
  output,
  checks,
  metadata,
  tags,
  group,
  split,
}: StoredItem): JsonObject => ({
  input,
  ...withoutEmpty({ expected, also_accepted, output, checks, metadata, tags, group, split }),
});

function programOf({ type: _, ...program }: Program, folder: string | undefined): JsonObject {
  const pathTo = (path: string): string => (folder ? `./${relative(folder, path).replaceAll(sep, "/")}` : path);
  if ("url" in program) return program;
  const cwd = program.cwd ?? ("file" in program ? dirname(program.file) : undefined);
  const place = { cwd: cwd === undefined || cwd === folder ? undefined : pathTo(cwd) };
  // Which Python is active differs from one machine to the next.
  return { ...program, ...place, ...("file" in program && { file: pathTo(program.file), python: undefined }) };
}

async function targetOf(
  { workspace }: Transfer,
  { db, caller }: ReadContext,
  config: StoredRunConfig,
  folder: string | undefined,
): Promise<JsonObject> {
  const { name, kind, model, base_url, parameters, app_id, prompt_id, described_tools: tools, simulated_user } = config;
  if (kind === "logged") return { name, logged: config.output_column ?? true };
  if (app_id !== undefined && caller.rights.configureEndpoints) {
    const { program, max_cost_usd, secrets } = await workspace.apps.get(db, app_id);
    const texts = Object.entries(await workspace.prompts.textsOf(db, config.prompt_ids ?? {}));
    const prompts = Object.fromEntries(texts.map(([key, text]) => [key, inlineText(text)]));
    const app = programOf(program, folder);
    return withoutEmpty({
      name,
      app,
      version: config.app_version,
      max_cost_usd,
      secrets: fromEnvironment(Object.keys(secrets)),
      prompts,
      simulated_user,
    });
  }
  // Tools and skills live in the workbench, and a suite has no way to write them.
  if (kind !== "model" || prompt_id === null || config.tools.length + config.skills.length > 0) {
    return { name, run_config: config.id };
  }
  const { system, template } = await workspace.prompts.get(db, prompt_id);
  const texts = { system: system && inlineText(system), prompt: template && inlineText(template) };
  return withoutEmpty({ name, model, base_url, ...withoutHeaders(parameters), ...texts, tools, simulated_user });
}

function judgesOf({ evaluation, judge: { judge, name } }: View, folder: string | undefined): JsonObject[] {
  if (judge.type === "imported")
    throw invalid(`The judge "${name}" holds imported scores, and can't run. Choose another.`);
  if (judge.type !== "panel") return [judgeOf(name, judge, evaluation.scores, folder)];
  if (judge.all_must_pass) {
    return judge.judges.map((member) => ({
      ...judgeOf(member.name, member.judge, [], folder),
      name: member.name,
      score: undefined,
    }));
  }
  return shareScores(judge, evaluation.scores).map(({ member, scores }) =>
    judgeOf(member.name, member.judge, scores, folder),
  );
}

function judgeOf(name: string, judge: JudgeSpec, given: Score[], folder: string | undefined): JsonObject {
  const scores = given.map(({ key: _, ...score }) => score);
  const [only, another] = scores;
  const isUsual = canonicalJson({ ...usualScore(judge), name: only?.name }) === canonicalJson(only);
  const scoring = another ? { scores } : { score: isUsual ? undefined : { ...only, name: undefined } };
  const options =
    judge.type === "code"
      ? { scorer: programOf(judge.program, folder), version: judge.version, max_cost_usd: judge.max_cost_usd }
      : {
          ...withoutHeaders(judge),
          ...("rubric" in judge && judge.rubric !== undefined && { rubric: inlineText(judge.rubric) }),
        };
  return { name: another ? name : only?.name, ...options, baseline_id: undefined, ...scoring };
}
