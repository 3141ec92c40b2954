import type { Control } from "../../core/conversation/control.ts";
import type { AssistantParameters, Settings } from "../../core/models/settings.ts";

export interface ModelChoice {
  /** Null until one is picked. */
  model: string | null;
  parameters: AssistantParameters;
}

/**
 * The model that a conversation calls, and how. Parameters stay with the model that they were set for: another one may
 * refuse a field, and must not be sent a header that holds a key.
 */
export function modelChoiceOf(
  control: Pick<Control, "model" | "parameters" | "lineage">,
  settings: Settings,
): ModelChoice {
  if (control.model !== null) return { model: control.model, parameters: control.parameters };
  const { assistant_model, subagent_model, subagent_parameters } = settings;
  const parameters = { ...settings.assistant_parameters, ...control.parameters };
  if (!control.lineage) return { model: assistant_model, parameters };
  const model = subagent_model ?? assistant_model;
  return { model, parameters: subagent_parameters ?? (model === assistant_model ? parameters : {}) };
}
