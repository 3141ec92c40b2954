import { invalid } from "../../core/errors.ts";
import type { AppPrompts } from "../../core/workspace/apps.ts";
import type { Caller } from "../../operations/caller.ts";
import type { Tx } from "../../storage/store.ts";
import type { Prompts } from "../prompts.ts";
import type { AppTarget } from "../target.ts";
import { requireUsable } from "./apps.ts";

/** The fields of a new run config that only an app's has. */
export interface AppChoice {
  app_id?: string;
  /** New texts of its named prompts, or stored versions of them. */
  prompts?: AppPrompts;
  prompt_ids?: Record<string, string>;
  /** Leaves out the app's other prompts, which it then takes from its own code. */
  onlyGivenPrompts?: boolean;
}

interface Ancestors {
  /** The run config that this one is derived from, whose prompts it keeps. */
  parent: AppTarget | undefined;
  /** The task's last run config of an app. A text that differs from that one's is an edit of it. */
  lastOf(appId: string): Promise<AppTarget | undefined>;
}

/** An app at its present version, with a version of each prompt: the one given, else the parent's, else the app's own. */
export async function newAppTarget(
  tx: Tx,
  prompts: Prompts,
  config: AppChoice & { task_id: string },
  { parent, lastOf }: Ancestors,
  caller: Caller,
): Promise<{ target: AppTarget; name: string }> {
  const { task_id, app_id = parent?.app_id } = config;
  if (app_id === undefined) throw invalid("A run config for an app needs an app_id, from list_apps.");
  const app = await requireUsable(tx, app_id, caller);
  const inherited = new Map(Object.entries(parent?.app_id === app.id ? parent.prompt_ids : {}));
  const texts = new Map(Object.entries(config.prompts ?? {}));
  const ids = new Map(Object.entries(config.prompt_ids ?? {}));
  const given = [...texts.keys(), ...ids.keys()];
  const known = [...new Set([...Object.keys(app.prompts), ...inherited.keys()])].sort();
  const unknown = given.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const wayOut = known.length > 0 ? `Its prompts are: ${known.join(", ")}.` : "A person can add prompts to the app.";
    throw invalid(`The app "${app.name}" has no prompt named "${unknown}". ${wayOut}`);
  }

  const earlier = new Map(Object.entries((parent ?? (await lastOf(app.id)))?.prompt_ids ?? {}));
  async function versionOf(name: string) {
    if (texts.has(name) && ids.has(name)) throw invalid(`Give "${name}" in either prompts or prompt_ids.`);
    const id = texts.has(name) ? undefined : (ids.get(name) ?? inherited.get(name));
    if (id === undefined) {
      const text = texts.get(name) ?? app.prompts[name] ?? "";
      return prompts.createForApp(tx, { task_id, app_prompt: name, text, parent_id: earlier.get(name) }, caller);
    }
    const prompt = await prompts.get(tx, id, task_id);
    if (prompt.app_prompt !== name) throw invalid(`"${prompt.name}" is not a version of the app's prompt "${name}".`);
    return prompt;
  }

  const kept = parent?.app_id === app.id || config.onlyGivenPrompts ? [...inherited.keys()] : known;
  const names = known.filter((name) => given.includes(name) || kept.includes(name));
  const versions = [];
  for (const name of names) versions.push({ name, prompt: await versionOf(name) });
  const target: AppTarget = {
    kind: "app",
    app_id: app.id,
    app_name: app.name,
    app_version: app.version,
    prompt_ids: Object.fromEntries(versions.map(({ name, prompt }) => [name, prompt.id])),
    prompt_tokens: versions.length > 0 ? versions.reduce((sum, { prompt }) => sum + prompt.tokens, 0) : null,
  };
  const edited = versions.filter(({ prompt }) => prompt.parent_id !== null).map(({ prompt }) => prompt.name);
  const name = [app.name, app.version, edited.length > 0 && `with ${edited.join(", ")}`].filter(Boolean).join(" ");
  return { target, name };
}
