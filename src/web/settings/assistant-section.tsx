import { type ReactNode, useState } from "react";
import type { Schemas } from "../../core/client.ts";
import { useApi } from "../api/queries.ts";
import { Section } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { ModelField } from "./model-field.tsx";
import { SettingsForm } from "./settings-form.tsx";

export function AssistantSection(): ReactNode {
  return <Loaded query={useApi("get_settings", {})}>{(settings) => <ModelsForm settings={settings} />}</Loaded>;
}

function ModelsForm({ settings }: { settings: Schemas["SettingsInUse"] }): ReactNode {
  const pinned = settings.assistant_model_pinned;
  const [assistant, setAssistant] = useState(settings.assistant_model ?? "");
  const [subagents, setSubagents] = useState(settings.subagent_model ?? "");
  const change = { assistant_model: pinned ? undefined : assistant.trim(), subagent_model: subagents.trim() || null };
  return (
    <SettingsForm change={change}>
      <Section
        title="The assistant's models"
        description="They must be able to call tools, and have a context window of 16K tokens or more."
      >
        <div className="panel flex flex-col gap-4 p-4">
          <ModelField label="Assistant's model" value={assistant} disabled={pinned} onChange={setAssistant} />
          {pinned && <Notice>The server was started with --model. Start it without that to pick another here.</Notice>}
          <ModelField
            label="Sub-agents' model"
            optional
            hint="A cheaper model often does. Left empty, they use the assistant's."
            value={subagents}
            onChange={setSubagents}
          />
        </div>
      </Section>
    </SettingsForm>
  );
}
