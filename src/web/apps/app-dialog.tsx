import { type ReactNode, useState } from "react";
import { canonicalJson } from "../../core/json.ts";
import type { App } from "../../core/workspace/apps.ts";
import { api } from "../api/client.ts";
import { useWrite } from "../api/queries.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Checkbox, numberOrUnset, TextArea, TextField } from "../ui/fields.tsx";
import { pairsIn } from "../ui/lines.ts";
import { type NamedPrompt, NamedPromptFields, problemWithName } from "./named-prompt-fields.tsx";
import { draftOf, type ProgramDraft, programOf } from "./program-draft.ts";
import { ProgramFields } from "./program-fields.tsx";

interface AppDraft {
  name: string;
  program: ProgramDraft;
  prompts: NamedPrompt[];
  version: string;
  maxCost: string;
}

const appDraftOf = (app: App | undefined): AppDraft => ({
  name: app?.name ?? "",
  program: draftOf(app?.program ?? undefined),
  prompts: Object.entries(app?.prompts ?? {}),
  version: app?.version ?? "",
  maxCost: `${app?.max_cost_usd ?? ""}`,
});

const definitionOf = (draft: AppDraft) => ({
  name: draft.name.trim() || undefined,
  program: programOf(draft.program),
  prompts: Object.fromEntries(draft.prompts.map(([name, text]) => [name.trim(), text])),
  version: draft.version.trim() || null,
  max_cost_usd: numberOrUnset(draft.maxCost) ?? null,
});

/** Sending only what differs keeps what was changed elsewhere meanwhile. */
function changesOf<Fields extends object>(before: Fields, after: Fields): Partial<Fields> {
  const changes: Partial<Fields> = {};
  for (const name in after) if (canonicalJson(after[name]) !== canonicalJson(before[name])) changes[name] = after[name];
  return changes;
}

interface AppDialogProps {
  app?: App;
  onSaved?(app: App): void;
  onClose(): void;
}

export function AppDialog({ app, onSaved, onClose }: AppDialogProps): ReactNode {
  const [opened] = useState(() => appDraftOf(app));
  const [draft, setDraft] = useState(opened);
  const [secrets, setSecrets] = useState("");
  const [removed, setRemoved] = useState<string[]>([]);
  const bind = <Name extends keyof AppDraft>(name: Name) => ({
    value: draft[name],
    onChange: (value: AppDraft[Name]) => setDraft({ ...draft, [name]: value }),
  });

  async function store(): Promise<App> {
    const [definition, entered] = [definitionOf(draft), pairsIn(secrets, "secret")];
    if (!app) return api.call("create_app", { ...definition, secrets: entered });
    const allSecrets = { ...Object.fromEntries(removed.map((name) => [name, null])), ...entered };
    return api.call("update_app", { id: app.id, ...changesOf(definitionOf(opened), definition), secrets: allSecrets });
  }
  const save = useWrite(store, {
    inlineError: true,
    onSuccess(saved) {
      onClose();
      onSaved?.(saved);
    },
  });

  const isEndpoint = draft.program.type === "http";
  return (
    <FormDialog
      title={app ? `Edit ${app.name}` : "Set up an app"}
      submitLabel="Save"
      status={save}
      disabled={draft.prompts.some((_, index) => problemWithName(draft.prompts, index))}
      onSubmit={() => save.mutate(undefined)}
      onClose={onClose}
    >
      <TextField label="Name" required maxLength={200} {...bind("name")} />
      <ProgramFields draft={draft.program} onChange={bind("program").onChange} />
      <TextArea
        mono
        optional
        rows={1}
        spellCheck={false}
        label="Secrets"
        placeholder="API_KEY=…"
        hint={`One on each line, ${isEndpoint ? "for {{secrets.NAME}}" : "passed as environment variables"}. They are never shown again.`}
        value={secrets}
        onChange={setSecrets}
      />
      {app?.secret_names.map((name) => (
        <Checkbox
          key={name}
          label={`Keep the secret ${name}`}
          checked={!removed.includes(name)}
          onChange={(keeps) => setRemoved(keeps ? removed.filter((other) => other !== name) : [...removed, name])}
        />
      ))}
      <NamedPromptFields prompts={draft.prompts} onChange={bind("prompts").onChange} />
      <div className="grid grid-cols-2 gap-3">
        <TextField
          label="Version"
          optional
          maxLength={200}
          hint="Outputs are reused until you change this. Without it, every run calls the app again."
          {...bind("version")}
        />
        <TextField
          label="Maximum cost per call, in dollars"
          optional
          type="number"
          min={0}
          step="any"
          hint="A ceiling in dollars reserves this before each call."
          {...bind("maxCost")}
        />
      </div>
    </FormDialog>
  );
}
