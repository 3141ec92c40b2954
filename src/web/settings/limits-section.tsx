import { type ReactNode, useState } from "react";
import { Settings } from "../../core/models/settings.ts";
import { useApi } from "../api/queries.ts";
import { numberOrUnset } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { NumberField, typed } from "./number-field.tsx";
import { SettingsForm } from "./settings-form.tsx";

type Limit = { [Name in keyof Settings]: Settings[Name] extends number ? Name : never }[keyof Settings];

const GRID = "panel grid gap-4 p-4 @md:grid-cols-2";

export function LimitsSection(): ReactNode {
  return <Loaded query={useApi("get_settings", {})}>{(settings) => <LimitsForm settings={settings} />}</Loaded>;
}

function LimitsForm({ settings }: { settings: Settings }): ReactNode {
  const [usd, setUsd] = useState(typed(settings.default_budget.usd));
  const [tokens, setTokens] = useState(typed(settings.default_budget.tokens));
  const [calls, setCalls] = useState(typed(settings.default_budget.calls));
  const [edited, setEdited] = useState<Partial<Record<Limit, string>>>({});
  const change = {
    default_budget: { usd: numberOrUnset(usd), tokens: numberOrUnset(tokens), calls: numberOrUnset(calls) },
    ...Object.fromEntries(Object.entries(edited).map(([name, text]) => [name, Number(text)])),
  };
  const limit = (name: Limit, label: string, hint: string) => (
    <NumberField
      whole
      required
      label={label}
      hint={hint}
      max={Settings.shape[name].maxValue ?? undefined}
      value={edited[name] ?? typed(settings[name])}
      onChange={(text) => setEdited({ ...edited, [name]: text })}
    />
  );
  return (
    <SettingsForm change={change}>
      <Section
        title="Default budget"
        description="Proposed when you turn on auto mode or allow sub-agents. Set at least one ceiling."
      >
        <div className={GRID}>
          <NumberField
            label="US dollars"
            hint="Covers models with a known price."
            required={!tokens && !calls}
            value={usd}
            onChange={setUsd}
          />
          <NumberField
            whole
            label="Tokens"
            hint="Needed for a model whose price is unknown."
            value={tokens}
            onChange={setTokens}
          />
          <NumberField
            whole
            label="Calls"
            hint="Counts calls to models and apps. An agent needs it to use an app."
            value={calls}
            onChange={setCalls}
          />
        </div>
      </Section>
      <Section title="Assistant and jobs">
        <div className={GRID}>
          {limit("max_rounds", "Rounds in a row", "After this many, the assistant stops and asks you.")}
          {limit("job_concurrency", "Calls at once in a job", "Unless the job is started with another number.")}
        </div>
      </Section>
      <Section title="Sub-agents">
        <div className={GRID}>
          {limit("max_subagents", "Running at once", "For one conversation.")}
          {limit("subagent_depth", "Levels", "At 1, a sub-agent can start none of its own.")}
          {limit("subagent_max_rounds", "Rounds each", "Then it is ended.")}
          {limit("subagent_max_minutes", "Active minutes each", "Waiting for a job doesn't count.")}
        </div>
      </Section>
    </SettingsForm>
  );
}
