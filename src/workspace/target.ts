import type { AppSettings, RunParameters, ToolRef } from "../core/workspace/run-configs.ts";
import type { Skill, ToolDefinition } from "../core/workspace/tools.ts";

interface Prompted {
  model: string;
  prompt_id: string;
  parameters: RunParameters;
  /** Copies, as they were when the run config was made. */
  tools: Array<ToolRef & ToolDefinition>;
  skills: Skill[];
}

export interface ModelTarget extends Prompted {
  kind: "model";
  base_url: string | null;
  /**
   * The output limit that suited the model when the run config was made, if `parameters` name none. It is part of every
   * output's key, so it never changes. Null also for a run config that was stored in format 7, whose limit is always 4,096.
   */
  default_max_tokens: number | null;
}

/** The user's own application, with a version of each of its named prompts. */
export interface AppTarget extends AppSettings {
  kind: "app";
}

/** What a run config gets its outputs from. */
export type TargetSpec =
  | ModelTarget
  | AppTarget
  | { kind: "logged"; output_column?: string }
  /** Another tool's run config. `model` is that tool's name for it, so it can't run. */
  | ({ kind: "imported" } & Prompted);

/** A target as the API and the database hold it: the same fields for every kind. */
export interface TargetFields extends Omit<Prompted, "model" | "prompt_id"> {
  kind: TargetSpec["kind"];
  model: string | null;
  base_url: string | null;
  prompt_id: string | null;
  app?: AppSettings;
  output_column?: string;
}

/** A run config's fingerprint is a hash of this, so a new field must be undefined for the kinds that exist. */
export function fieldsOf(target: TargetSpec): TargetFields {
  const empty = { model: null, base_url: null, prompt_id: null, parameters: {}, tools: [], skills: [] };
  const { kind, model, base_url, prompt_id, parameters, tools, skills } = { ...empty, ...target };
  const output_column = target.kind === "logged" ? target.output_column : undefined;
  return { kind, model, base_url, prompt_id, parameters, tools, skills, app: appSettingsOf(target), output_column };
}

function appSettingsOf(target: TargetSpec): AppSettings | undefined {
  if (target.kind !== "app") return undefined;
  const { kind: _, ...settings } = target;
  return settings;
}

export function targetOf(fields: TargetFields, default_max_tokens: number | null): TargetSpec {
  const { kind, model, base_url, prompt_id, parameters, tools, skills, app } = fields;
  if (kind === "logged") return { kind, output_column: fields.output_column };
  if (kind === "app") {
    if (!app) throw new Error("A stored app run config lacks its app");
    return { kind, ...app };
  }
  if (model === null || prompt_id === null) throw new Error(`A stored ${kind} run config lacks its model or prompt`);
  const prompted = { model, prompt_id, parameters, tools, skills };
  return kind === "imported" ? { kind, ...prompted } : { kind, ...prompted, base_url, default_max_tokens };
}
