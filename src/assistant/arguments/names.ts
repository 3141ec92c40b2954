import { sql } from "kysely";
import { invalid } from "../../core/errors.ts";
import { Id } from "../../core/ids.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { toJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";

type Kind = "project" | "task" | "eval" | "judge" | "run config" | "prompt";

const FIELDS: Record<string, Kind> = {
  project_id: "project",
  task_id: "task",
  eval_id: "eval",
  eval_config_id: "judge",
  eval_config_ids: "judge",
  default_eval_config_id: "judge",
  run_config_id: "run config",
  run_config_ids: "run config",
  baseline_id: "run config",
  candidate_id: "run config",
  candidate_ids: "run config",
  failures_of: "run config",
  prompt_id: "prompt",
};

/** What `id` and `parent_id` name, by the start of an operation's path. */
const ROUTES: Record<string, Kind> = {
  projects: "project",
  tasks: "task",
  evals: "eval",
  eval_configs: "judge",
  run_configs: "run config",
  prompts: "prompt",
};

/** Arguments that hold further ids. Any other object may be the user's data, whose fields are not ours to read. */
const NESTED = ["new_task", "seeds"];
const MOST_REFERENCES = 200;
const MOST_MATCHES = 200;
const MOST_LISTED = 5;
const GENERATED_ID = /^[a-z]+_[0-9a-z]{12}$/;

interface Match {
  id: string;
  project_id: string;
  task_id: string | null;
}

interface Reference {
  kind: Kind;
  text: string;
  matches: Match[];
}

/**
 * Puts ids in the place of names. Besides forgiving a slip, this lets one reply make something and go on to use it.
 * A name that several things share means the one in the task of the other arguments, or else in `projectId`.
 */
export async function resolveNames(
  db: Db,
  route: string,
  input: JsonObject,
  projectId: string | undefined,
): Promise<JsonObject> {
  const own = ROUTES[route.split("/")[2] ?? ""];
  const kinds = { ...FIELDS, ...(own && { id: own, parent_id: own }) };
  const references: Reference[] = [];
  replaceIds(input, kinds, (kind, text) => {
    references.push({ kind, text, matches: [] });
    return text;
  });
  if (references.length > MOST_REFERENCES || references.every(({ text }) => GENERATED_ID.test(text))) return input;

  for (const reference of references) reference.matches = await findMatches(db, reference);
  const scoped = references.filter(({ kind, matches }) => kind !== "project" && matches.length > 0);
  const fitsOthers = ({ task_id }: Match): boolean =>
    scoped.every(({ matches }) => matches.some((other) => other.task_id === task_id));

  return replaceIds(input, kinds, (kind, text) => {
    const all = references.find((it) => it.kind === kind && it.text === text)?.matches ?? [];
    if (all.some(({ id }) => id === text)) return text;
    const matches = narrow(narrow(all, fitsOthers), ({ project_id }) => project_id === projectId);
    const [only, other] = matches;
    if (only && !other) return only.id;
    if (!only && Id.safeParse(text).success) return text;
    const name = JSON.stringify(text.slice(0, 200));
    if (!only) throw invalid(`There is no ${kind} with the name or id ${name}. get_overview shows what exists.`);
    const ids = matches.slice(0, MOST_LISTED).map(({ id }) => id);
    throw invalid(`More than one ${kind} is named ${name}. Give its id, such as: ${ids.join(", ")}.`);
  });
}

const narrow = (matches: Match[], keep: (match: Match) => boolean): Match[] =>
  matches.some(keep) ? matches.filter(keep) : matches;

function replaceIds(
  input: JsonObject,
  kinds: Record<string, Kind>,
  replace: (kind: Kind, text: string) => string,
): JsonObject {
  function replaced(field: string, value: unknown): unknown {
    const kind = Object.hasOwn(kinds, field) ? kinds[field] : undefined;
    if (!kind && !NESTED.includes(field)) return value;
    if (Array.isArray(value)) return value.map((entry) => replaced(field, entry));
    if (kind) return typeof value === "string" ? replace(kind, value) : value;
    return isJsonObject(value) ? replaceIds(value, FIELDS, replace) : value;
  }
  return Object.fromEntries(Object.entries(input).map(([field, value]) => [field, replaced(field, value)]));
}

async function findMatches(db: Db, { kind, text }: Reference): Promise<Match[]> {
  const id = Id.safeParse(text).data ?? "";
  const isIt = sql<boolean>`(it.id = ${id} or lower(it.name) = lower(${toJson(text.trim())}))`;
  const inTask = (table: "evals" | "run_configs" | "prompts") =>
    db
      .selectFrom(db.dynamic.table(table).as("it"))
      .innerJoin("tasks", "tasks.id", "it.task_id")
      .select(["it.id", "tasks.project_id", "it.task_id"])
      .where(isIt)
      .limit(MOST_MATCHES)
      .execute();
  switch (kind) {
    case "project": {
      const projects = await db.selectFrom("projects as it").select("it.id").where(isIt).execute();
      return projects.map((project) => ({ id: project.id, project_id: project.id, task_id: null }));
    }
    case "task":
      return db.selectFrom("tasks as it").select(["it.id", "it.project_id", "it.id as task_id"]).where(isIt).execute();
    case "eval":
      return inTask("evals");
    case "run config":
      return inTask("run_configs");
    case "prompt": {
      // `get_prompt` takes a run config as well, and a derived one shares its name with its prompt.
      const prompts = await inTask("prompts");
      return prompts.length > 0 ? prompts : inTask("run_configs");
    }
    case "judge":
      return db
        .selectFrom("eval_configs as it")
        .innerJoin("evals", "evals.id", "it.eval_id")
        .innerJoin("tasks", "tasks.id", "evals.task_id")
        .select(["it.id", "tasks.project_id", "evals.task_id"])
        .where(isIt)
        .limit(MOST_MATCHES)
        .execute();
  }
}
