import type { Clock } from "../core/clock.ts";
import { forbidden, invalid, notFound } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import { splitModelName } from "../core/models/model.ts";
import {
  DEFAULT_MAX_TOKENS,
  type ParameterChanges,
  type RunConfig,
  type RunParameters,
  type ToolRef,
} from "../core/workspace/run-configs.ts";
import type { Models } from "../models/index.ts";
import { authorOf, type Caller } from "../operations/caller.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";
import { type AppChoice, newAppTarget } from "./apps/app-target.ts";
import { baseUrlOf } from "./base-url.ts";
import { fingerprintOf } from "./hash.ts";
import { inheritedPassthrough, requirePassthroughRights } from "./passthrough.ts";
import type { Prompts } from "./prompts.ts";
import { newScenario, type ScenarioChanges } from "./scenario.ts";
import { type AppTarget, fieldsOf, type TargetFields, type TargetSpec, targetOf } from "./target.ts";
import { lockTask } from "./tasks.ts";
import { definitionsOf } from "./tools/servers.ts";
import { skillsFor } from "./tools/skills.ts";

export type StoredRunConfig = RunConfig & { target: TargetSpec };

/** What is left out is the parent's. */
export interface NewRunConfig extends AppChoice, ScenarioChanges {
  task_id: string;
  parent_id?: string | null;
  kind?: RunConfig["kind"];
  name?: string;
  model?: string | null;
  base_url?: string | null;
  prompt_id?: string | null;
  parameters?: ParameterChanges;
  tools?: ToolRef[];
  skill_ids?: string[];
  output_column?: string;
}

const withPrompts = (db: Db) =>
  db
    .selectFrom("run_configs")
    .leftJoin("prompts", "prompts.id", "run_configs.prompt_id")
    .selectAll("run_configs")
    .select(["prompts.name as prompt_name", "prompts.tokens as prompt_tokens"])
    .orderBy("run_configs.number");

type Row = Awaited<ReturnType<ReturnType<typeof withPrompts>["executeTakeFirstOrThrow"]>>;

function toRunConfig({ fingerprint: _, default_max_tokens, ...row }: Row): StoredRunConfig {
  const fields = {
    ...row,
    model: fromJson(row.model),
    base_url: fromJson(row.base_url),
    parameters: fromJson(row.parameters),
    tools: fromJson(row.tools),
    skills: fromJson(row.skills),
    app: row.app === null ? undefined : fromJson(row.app),
    output_column: row.output_column === null ? undefined : fromJson(row.output_column),
    described_tools: row.described_tools === null ? undefined : fromJson(row.described_tools),
    simulated_user: row.simulated_user === null ? undefined : fromJson(row.simulated_user),
  };
  return {
    ...fields,
    ...fields.app,
    name: fromJson(row.name),
    prompt_name: row.prompt_name === null ? null : fromJson(row.prompt_name),
    output_limit:
      fields.model === null ? null : (fields.parameters.max_tokens ?? default_max_tokens ?? DEFAULT_MAX_TOKENS),
    author: fromJson(row.author),
    target: targetOf(fields, default_max_tokens),
  };
}

/** With `taskId`, refuses one of another task. */
async function get(db: Db, id: string, taskId?: string): Promise<StoredRunConfig> {
  const row = await withPrompts(db).where("run_configs.id", "=", id).executeTakeFirst();
  if (!row) throw notFound("run config", id);
  if (taskId !== undefined && row.task_id !== taskId) throw invalid(`The run config ${id} belongs to another task.`);
  return toRunConfig(row);
}

/** A tool is sent test items, and one that keeps state can hand them back later. So only a person picks a task's tools. */
async function requirePickedTools(db: Db, taskId: string, tools: ToolRef[]): Promise<void> {
  const rows = await db.selectFrom("run_configs").select(["tools", "author"]).where("task_id", "=", taskId).execute();
  const picked = rows.flatMap((row) => (fromJson(row.author).kind === "person" ? fromJson(row.tools) : []));
  const other = tools.find((tool) => !picked.some((it) => it.server_id === tool.server_id && it.name === tool.name));
  if (!other) return;
  throw forbidden(
    `Only a person can give this task the tool ${JSON.stringify(other.name)}. Use the tools of the user's run configs, or ask them to add it to one.`,
  );
}

async function lastOfApp(db: Db, taskId: string, appId: string): Promise<AppTarget | undefined> {
  const rows = await withPrompts(db).where("run_configs.task_id", "=", taskId).where("kind", "=", "app").execute();
  const byPeople = rows.map(toRunConfig).filter(({ author }) => author.kind === "person");
  return byPeople.flatMap(({ target }) => (target.kind === "app" && target.app_id === appId ? target : [])).at(-1);
}

/** An app's run config derives an app's, and any other a model's. */
export const kindOf = (
  { kind, app_id }: Pick<NewRunConfig, "kind" | "app_id">,
  parent: Pick<RunConfig, "kind"> | null,
): RunConfig["kind"] => kind ?? (app_id !== undefined || parent?.kind === "app" ? "app" : "model");

/** For a name that is taken, as when a prompt's file has been edited. */
const numbered = (name: string, number: number): string => `${name} (${number})`;

export function createRunConfigs(clock: Clock, prompts: Prompts, models: Models) {
  async function newTarget(
    tx: Tx,
    config: NewRunConfig,
    caller: Caller,
  ): Promise<{ target: TargetSpec; name: string }> {
    const { task_id, parent_id, output_column } = config;
    const parentTarget = parent_id ? (await get(tx, parent_id, task_id)).target : null;
    const kind = kindOf(config, parentTarget);
    if (kind === "logged") return { target: { kind, output_column }, name: output_column ?? "Logged outputs" };
    if (kind === "app") {
      const parent = parentTarget?.kind === "app" ? parentTarget : undefined;
      return newAppTarget(tx, prompts, config, { parent, lastOf: (id) => lastOfApp(tx, task_id, id) }, caller);
    }
    const parent = fieldsOf(parentTarget ?? { kind: "logged" });
    const model = modelOf(config, parent);
    const promptId = config.prompt_id ?? parent.prompt_id;
    const prompt = await (promptId ? prompts.get(tx, promptId, task_id) : prompts.create(tx, { task_id }, caller));
    const name = `${prompt.name} on ${splitModelName(model).name || model}`;
    if (config.tools && caller.actor.kind === "agent") await requirePickedTools(tx, task_id, config.tools);
    const prompted = {
      model,
      prompt_id: prompt.id,
      parameters: parametersOf(model, config.parameters ?? {}, parent, caller),
      tools: config.tools ? await definitionsOf(tx, config.tools) : parent.tools,
      skills: config.skill_ids ? await skillsFor(tx, config.skill_ids) : parent.skills,
    };
    if (kind === "imported") return { target: { kind, ...prompted }, name };
    const base_url = baseUrlOf(model, config.base_url, parent.base_url, caller);
    const { max_tokens, reasoning_effort } = prompted.parameters;
    // A provider that has been removed since the parent was made is reported when the run config runs.
    const info = max_tokens ? null : await models.describe({ model, base_url }, { keyless: true }).catch(() => null);
    const default_max_tokens = info?.abilities(reasoning_effort).defaultOutputLimit(DEFAULT_MAX_TOKENS) ?? null;
    return { target: { kind, ...prompted, base_url, default_max_tokens }, name };
  }

  return {
    get,

    /** Oldest first. */
    list: async (db: Db, taskId: string): Promise<StoredRunConfig[]> =>
      (await withPrompts(db).where("run_configs.task_id", "=", taskId).execute()).map(toRunConfig),

    /** The same settings give the run config that the task already has, unless they are given another name. */
    async create(tx: Tx, config: NewRunConfig, caller: Caller): Promise<StoredRunConfig> {
      const { id: task_id } = await lockTask(tx, config.task_id);
      const { target, name: usualName } = await newTarget(tx, config, caller);
      const fields = fieldsOf(target);
      const name = config.name ?? usualName;
      const scenario = newScenario(config, config.parent_id ? await get(tx, config.parent_id) : {}, fields, caller);
      const app = fields.app && { ...fields.app, app_name: undefined };
      const fingerprint = fingerprintOf({ ...fields, app, ...scenario });
      const siblings = await tx
        .selectFrom("run_configs")
        .select(["id", "number", "name", "fingerprint"])
        .where("task_id", "=", task_id)
        .orderBy("number")
        .execute();
      const isNamedSo = (other: (typeof siblings)[number]): boolean =>
        config.name === undefined || [name, numbered(name, other.number)].includes(fromJson(other.name));
      const same = siblings.find((other) => other.fingerprint === fingerprint && isNamedSo(other));
      if (same) return get(tx, same.id);

      const number = siblings.length + 1;
      const isTaken = siblings.some((other) => fromJson(other.name) === name);
      const row: Tables["run_configs"] = {
        id: newId("config"),
        task_id,
        number,
        name: toJson(isTaken ? numbered(name, number) : name),
        kind: fields.kind,
        model: toJson(fields.model),
        base_url: toJson(fields.base_url),
        prompt_id: fields.prompt_id,
        parameters: toJson(fields.parameters),
        tools: toJson(fields.tools),
        skills: toJson(fields.skills),
        default_max_tokens: target.kind === "model" ? target.default_max_tokens : null,
        app: fields.app ? toJson(fields.app) : null,
        output_column: fields.output_column === undefined ? null : toJson(fields.output_column),
        described_tools: scenario.described_tools ? toJson(scenario.described_tools) : null,
        simulated_user: scenario.simulated_user ? toJson(scenario.simulated_user) : null,
        fingerprint,
        parent_id: config.parent_id ?? null,
        author: toJson(authorOf(caller)),
        created_at: clock.now(),
      };
      await tx.insertInto("run_configs").values(row).execute();
      return get(tx, row.id);
    },
  };
}

function modelOf({ kind, model }: NewRunConfig, parent: TargetFields): string {
  if (model) return model;
  if (kind === "imported") return "unknown";
  if (parent.kind === "model" && parent.model) return parent.model;
  throw invalid("This run config needs a model. Give `model` as PROVIDER/NAME, such as openai/gpt-5-mini.");
}

/** The parent's parameters with these changes, where null takes one back to its default. */
function parametersOf(model: string, changes: ParameterChanges, parent: TargetFields, caller: Caller): RunParameters {
  const { extra_body, extra_headers, ...inherited } = parent.parameters;
  const passthrough = inheritedPassthrough(model, { model: parent.model ?? "", extra_body, extra_headers });
  requirePassthroughRights(changes, passthrough, caller);
  return Object.fromEntries(
    Object.entries({ ...inherited, ...passthrough, ...changes }).filter(([, value]) => value !== null),
  );
}
