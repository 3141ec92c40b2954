import type { Clock } from "../core/clock.ts";
import { invalid, notFound } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import { isJsonObject } from "../core/json.ts";
import type { AppPrompts } from "../core/workspace/apps.ts";
import type { ItemInput } from "../core/workspace/items.ts";
import { type Prompt, type PromptText, soleVariableOf, variablesOf } from "../core/workspace/prompts.ts";
import type { RunConfig } from "../core/workspace/run-configs.ts";
import type { Task } from "../core/workspace/tasks.ts";
import { missingVariables, namesColumn, variablesIn, WHOLE_INPUT } from "../core/workspace/template.ts";
import { estimateTokens } from "../models/index.ts";
import { authorOf, type Caller, type Viewer } from "../operations/caller.ts";
import { visibleSplits } from "../operations/seal.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";
import { fingerprintOf } from "./hash.ts";
import * as datasets from "./items/datasets.ts";
import { lockTask } from "./tasks.ts";

export type Prompts = ReturnType<typeof createPrompts>;

/** A text that is left out is the parent's, and null removes it. */
export interface NewPrompt extends Partial<PromptText> {
  /** Names a text that is new to the task. Unlike `name`, it never makes a second prompt of a known one. */
  nameIfNew?: string;
  task_id: string;
  name?: string;
  parent_id?: string | null;
}

interface NewAppPrompt extends Pick<NewPrompt, "task_id" | "parent_id"> {
  app_prompt: string;
  text: string;
}

const MOST_COLUMNS_NAMED = 50;

const toPrompt = ({ fingerprint: _, ...row }: Tables["prompts"]): Prompt => ({
  ...row,
  name: fromJson(row.name),
  app_prompt: row.app_prompt ?? undefined,
  system: fromJson(row.system),
  template: fromJson(row.template),
  author: fromJson(row.author),
});

export const promptFingerprint = ({ system, template }: PromptText): string => fingerprintOf([system, template]);

async function getPrompt(db: Db, id: string, taskId?: string): Promise<Prompt> {
  const row = await db.selectFrom("prompts").selectAll().where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("prompt", id);
  if (taskId !== undefined && row.task_id !== taskId) throw invalid(`The prompt ${id} belongs to another task.`);
  return toPrompt(row);
}

const namesInSingleBraces = (text: string): string[] =>
  Array.from(text.matchAll(/(?<!\{)\{([^{}\n]{1,200})\}/g), ([, name = ""]) => name.trim());

/** Refuses a `{{variable}}` that no item has. Until a task has items or an input schema, any may yet be right. */
async function checkVariables(db: Db, task: Task, { system, template }: PromptText, viewer: Viewer): Promise<void> {
  const properties = task.input_schema?.properties;
  const declared = isJsonObject(properties) ? Object.keys(properties) : [];
  const columns = [...new Set([...(await datasets.columns(db, task.id, visibleSplits(viewer))), ...declared])];
  const isKnown = (name: string): boolean => [WHOLE_INPUT, ...columns].some((column) => namesColumn(name, column));
  const variables = variablesIn(`${system ?? ""}\n${template ?? ""}`);
  const meant = variables.length === 0 ? namesInSingleBraces(template ?? "").find(isKnown) : undefined;
  if (meant !== undefined) {
    throw invalid(
      `The template has {${meant}} in single braces, so no item would reach the model. Write {{${meant}}}.`,
    );
  }
  const unknown = variables.find((variable) => !isKnown(variable));
  if (unknown === undefined || columns.length === 0) return;
  const named = columns.slice(0, MOST_COLUMNS_NAMED).join(", ") + (columns.length > MOST_COLUMNS_NAMED ? ", …" : "");
  if (named === WHOLE_INPUT && soleVariableOf({ system, template })) return;
  const wayOut =
    named === WHOLE_INPUT
      ? `Each has one input, whatever its file called it: write {{${WHOLE_INPUT}}} instead.`
      : `Their columns are: ${named}.`;
  throw invalid(
    `The prompt uses {{${unknown}}}, but the items have no such column. ${wayOut} To send the braces as text, write \\{{${unknown}}}.`,
  );
}

/** A warning for each of the prompt's variables that `input` leaves empty. */
async function inputWarnings(db: Db, id: string, input: ItemInput): Promise<string[]> {
  const prompt = await getPrompt(db, id);
  const missing = !isJsonObject(input) && soleVariableOf(prompt) ? [] : missingVariables(variablesOf(prompt), input);
  return missing.map((name) => `The input has no column "${name}", so {{${name}}} was left empty.`);
}

/** The text of each of an app's named prompts, from the ids of their versions. */
async function textsOf(db: Db, ids: Record<string, string>): Promise<AppPrompts> {
  const texts: AppPrompts = {};
  for (const [name, id] of Object.entries(ids)) texts[name] = (await getPrompt(db, id)).system ?? "";
  return texts;
}

/** An app's prompts as one text, in which to look for quoted items. */
export const joinedText = (prompts: AppPrompts): PromptText => ({
  system: Object.values(prompts).join("\n\n"),
  template: null,
});

/** All the text that a run config adds to an input. */
async function textOf(db: Db, { prompt_id, prompt_ids = {} }: Pick<RunConfig, "prompt_id" | "prompt_ids">) {
  return prompt_id === null ? joinedText(await textsOf(db, prompt_ids)) : getPrompt(db, prompt_id);
}

export function createPrompts(clock: Clock) {
  /** The same text gives the prompt that the task already has, unless it is given another name. */
  async function store(tx: Tx, prompt: NewPrompt, text: PromptText, app_prompt: string | null, caller: Caller) {
    const fingerprint = promptFingerprint(text);
    const ofTask = tx.selectFrom("prompts").where("task_id", "=", prompt.task_id);
    const ofKind = ofTask.where("app_prompt", app_prompt === null ? "is" : "=", app_prompt);
    const twins = await ofKind.selectAll().where("fingerprint", "=", fingerprint).orderBy("number").execute();
    const same = twins.map(toPrompt).find(({ name }) => name === (prompt.name ?? name));
    if (same) return same;

    const last = await ofTask.select("number").orderBy("number", "desc").limit(1).executeTakeFirst();
    const number = (last?.number ?? 0) + 1;
    const usualName =
      app_prompt === null ? `Prompt ${number}` : `${app_prompt} ${(await ofKind.select("id").execute()).length + 1}`;
    const row: Tables["prompts"] = {
      id: newId("prompt"),
      task_id: prompt.task_id,
      number,
      name: toJson(prompt.name ?? prompt.nameIfNew ?? usualName),
      system: toJson(text.system),
      template: toJson(text.template),
      app_prompt,
      tokens: estimateTokens((text.system ?? "") + (text.template ?? "")),
      fingerprint,
      parent_id: prompt.parent_id ?? null,
      author: toJson(authorOf(caller)),
      created_at: clock.now(),
    };
    await tx.insertInto("prompts").values(row).execute();
    return toPrompt(row);
  }

  return {
    get: getPrompt,
    textOf,
    textsOf,
    checkVariables,
    inputWarnings,

    /** Oldest first. */
    list: async (db: Db, taskId: string): Promise<Prompt[]> =>
      (await db.selectFrom("prompts").selectAll().where("task_id", "=", taskId).orderBy("number").execute()).map(
        toPrompt,
      ),

    /** An edit of an app's prompt is another version of it. */
    async create(tx: Tx, prompt: NewPrompt, caller: Caller): Promise<Prompt> {
      const task = await lockTask(tx, prompt.task_id);
      const text = await resolveText(tx, task, prompt);
      const { app_prompt = null } = prompt.parent_id ? await getPrompt(tx, prompt.parent_id) : {};
      if (app_prompt === null) await checkVariables(tx, task, text, caller);
      else if (text.template !== null)
        throw invalid("An app's prompt is one text. Give it as `system`, with no template.");
      return store(tx, prompt, text, app_prompt, caller);
    },

    /** The app fills in its own placeholders, so none is checked. The caller has locked the task. */
    createForApp: (tx: Tx, { app_prompt, text, ...prompt }: NewAppPrompt, caller: Caller): Promise<Prompt> =>
      store(tx, prompt, { system: text || null, template: null }, app_prompt, caller),
  };
}

/** What a new prompt would say. With no text and no parent, the task's instruction seeds it. */
export async function resolveText(
  db: Db,
  task: Task,
  { system, template, parent_id }: Omit<NewPrompt, "task_id">,
): Promise<PromptText> {
  const seed = system === undefined && template === undefined ? task.instruction : null;
  const base = parent_id ? await getPrompt(db, parent_id, task.id) : { system: seed, template: null };
  return {
    system: (system === undefined ? base.system : system) || null,
    template: (template === undefined ? base.template : template) || null,
  };
}
