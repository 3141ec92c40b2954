import { type ReactNode, useState } from "react";
import type { Schemas } from "../../core/client.ts";
import type { AssistantParameters } from "../../core/models/settings.ts";
import { useApi } from "../api/queries.ts";
import { CallParameterFields } from "../ui/call-parameters.tsx";
import { Checkbox, numberOrUnset } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { ModelField } from "./model-field.tsx";
import { NumberField, typed } from "./number-field.tsx";
import { SettingsForm } from "./settings-form.tsx";

const PANEL = "panel flex flex-col gap-4 p-4";

export function AssistantSection(): ReactNode {
  return <Loaded query={useApi("get_settings", {})}>{(settings) => <ModelsForm settings={settings} />}</Loaded>;
}

function ModelsForm({ settings }: { settings: Schemas["SettingsInUse"] }): ReactNode {
  const { assistant_model_pinned: modelPinned, assistant_parameters_pinned: parametersPinned } = settings;
  const [assistant, setAssistant] = useState(settings.assistant_model ?? "");
  const [subagents, setSubagents] = useState(settings.subagent_model ?? "");
  // Only what was edited is sent, so that a save doesn't undo a change from another tab.
  const [edited, setEdited] = useState<Partial<Pick<typeof settings, "assistant_parameters" | "subagent_parameters">>>(
    {},
  );
  const { assistant_parameters, subagent_parameters } = { ...settings, ...edited };
  const change = {
    assistant_model: modelPinned ? undefined : assistant.trim(),
    subagent_model: subagents.trim() || null,
    ...edited,
  };
  return (
    <SettingsForm change={change}>
      <Section
        title="The assistant's models"
        description="They must be able to call tools, and have a context window of 16K tokens or more."
      >
        <div className={PANEL}>
          <ModelField label="Assistant's model" value={assistant} disabled={modelPinned} onChange={setAssistant} />
          {modelPinned && (
            <Notice>The server was started with --model. Start it without that to pick another here.</Notice>
          )}
          <ModelField
            label="Sub-agents' model"
            optional
            hint="A cheaper model is often enough. Left empty, they use the assistant's."
            value={subagents}
            onChange={setSubagents}
          />
        </div>
      </Section>
      <Section title="The assistant's calls" description="These stay when you pick another model.">
        <fieldset aria-label="The assistant's calls" className={`${PANEL} min-w-0`} disabled={parametersPinned}>
          {parametersPinned && (
            <Notice>The server was started with flags for these. Start it without them to change these here.</Notice>
          )}
          <ParameterFields
            value={assistant_parameters}
            onChange={(value) => setEdited({ ...edited, assistant_parameters: value })}
          />
        </fieldset>
      </Section>
      <Section title="Sub-agents' calls">
        <fieldset aria-label="Sub-agents' calls" className={`${PANEL} min-w-0`}>
          <Checkbox
            label="Set these separately"
            hint="Otherwise sub-agents call the assistant's model as it does, and another model with its defaults."
            checked={subagent_parameters !== null}
            onChange={(separate) => setEdited({ ...edited, subagent_parameters: separate ? {} : null })}
          />
          {subagent_parameters && (
            <ParameterFields
              value={subagent_parameters}
              onChange={(value) => setEdited({ ...edited, subagent_parameters: value })}
            />
          )}
        </fieldset>
      </Section>
    </SettingsForm>
  );
}

interface ParameterFieldsProps {
  value: AssistantParameters;
  onChange(value: AssistantParameters): void;
}

function ParameterFields({ value: { max_tokens, ...parameters }, onChange }: ParameterFieldsProps): ReactNode {
  return (
    <>
      <NumberField
        whole
        optional
        label="Output limit"
        hint="Tokens in one reply, reasoning included. Left empty, it suits the model."
        max={1_000_000}
        value={typed(max_tokens)}
        onChange={(text) => onChange({ ...parameters, max_tokens: numberOrUnset(text) })}
      />
      <CallParameterFields value={parameters} onChange={(changed) => onChange({ ...changed, max_tokens })} />
    </>
  );
}
