import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { CallParameters } from "../../core/models/parameters.ts";
import { callParametersIn } from "../../core/models/parameters.ts";
import type { Prompt, PromptText } from "../../core/workspace/prompts.ts";
import { DEFAULT_MAX_ROUNDS, type RunConfig } from "../../core/workspace/run-configs.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { skipToken, useApi, useApiList, useApiMutation, useExtra } from "../api/queries.ts";
import { useMetadataColumns } from "../dataset/metadata-columns.ts";
import { paths } from "../frame/paths.ts";
import { ModelField } from "../settings/model-field.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { numberOrUnset, Segmented, SelectField, TextField } from "../ui/fields.tsx";
import { toast } from "../ui/toast.tsx";
import { useAppChoice } from "./app-choice.tsx";
import { type Equipment, EquipmentFields } from "./equipment-fields.tsx";
import { MoreCallOptions } from "./more-call-options.tsx";
import { OutdatedNotice, refreshedEquipment } from "./outdated-copies.tsx";
import { PromptFields } from "./prompt-fields.tsx";
import { useScenario } from "./scenario-fields.tsx";
import { newestFirst, versionLabel } from "./versions.tsx";

const NEW_PROMPT = "";

const KINDS = [
  { value: "model", label: "Call a model" },
  { value: "app", label: "Call your app" },
  { value: "logged", label: "Use the logged outputs" },
] as const;

interface RunConfigDialogProps {
  task: TaskDetail;
  /** The run config that is being edited. */
  parent?: RunConfig;
  /** The prompt to start with. */
  prompt?: Prompt;
  /** By default the new run config's page opens. */
  onCreated?(config: RunConfig): void;
  onClose(): void;
}

export function RunConfigDialog({ task, parent, prompt: start, onCreated, onClose }: RunConfigDialogProps): ReactNode {
  const [, navigate] = useLocation();
  const listing = useApiList("list_prompts", { task_id: task.id });
  const allPrompts = useExtra(listing) ?? [];
  const prompts = newestFirst(allPrompts).filter(({ app_prompt }) => app_prompt === undefined);
  const [kind, setKind] = useState<(typeof KINDS)[number]["value"]>(
    parent?.kind === "app" || start?.app_prompt ? "app" : "model",
  );
  const app = useAppChoice(allPrompts, parent, start);
  const [name, setName] = useState("");
  const logged = [
    ...(task.dataset.with_output > 0 ? [{ value: "", label: "The logged output" }] : []),
    ...useMetadataColumns(task.id, !parent).map((value) => ({ value, label: value })),
  ];
  const [chosenColumn, setColumn] = useState<string>();
  const column = chosenColumn ?? logged[0]?.value ?? "";
  const [model, setModel] = useState(parent?.kind === "model" ? (parent.model ?? "") : "");
  const [chosenPrompt, setChosenPrompt] = useState(start && !start.app_prompt ? start.id : parent?.prompt_id);
  const [written, setWritten] = useState<PromptText>();
  const [numbers, setNumbers] = useState(() => numbersOf(parent));
  const [call, setCall] = useState<CallParameters>(() => callParametersIn(parent?.parameters ?? {}) ?? {});
  const [equipment, setEquipment] = useState<Equipment>({});
  const { toolFields, userFields, described_tools, simulated_user } = useScenario(parent);
  const [wantsOldSkills, setWantsOldSkills] = useState(false);
  const keepSkills = wantsOldSkills && !equipment.skill_ids;
  const detail = useApi("get_run_config", parent ? { id: parent.id } : skipToken, { staleTime: 0 });
  const outdated = useExtra(detail)?.outdated;
  const existing = useExtra(useApiList("list_run_configs", { task_id: task.id })) ?? [];

  const prompt_id = chosenPrompt ?? prompts[0]?.id ?? NEW_PROMPT;
  // A prompt that is made while the dialog is open must not take this one's place.
  if (chosenPrompt !== prompt_id && listing.data && !listing.isFetching) setChosenPrompt(prompt_id);
  const text = written ??
    prompts.find(({ id }) => id === parent?.prompt_id) ?? { system: task.instruction, template: null };
  const outcome = {
    inlineError: true,
    onSuccess(config: RunConfig) {
      onClose();
      if (existing.some(({ id }) => id === config.id))
        toast(`Nothing new was made: ${versionLabel(config)} has these settings`);
      if (onCreated) onCreated(config);
      else navigate(paths.runConfig(task.id, config.id));
    },
  };
  const create = useApiMutation("create_run_config", outcome);
  const derive = useApiMutation("derive_run_config", outcome);

  function submit(): void {
    const named = { name: name.trim() || undefined };
    const settings = {
      ...named,
      ...(parent && outdated && refreshedEquipment(parent, outdated, keepSkills)),
      ...equipment,
      described_tools,
      simulated_user,
      ...(prompt_id === NEW_PROMPT ? { system: text.system, template: text.template } : { prompt_id }),
      model: model.trim(),
      // Null takes back what the parent had.
      parameters: {
        ...Object.fromEntries(Object.keys(parent?.parameters ?? {}).map((key) => [key, null])),
        ...Object.fromEntries(Object.entries(numbers).map(([key, typed]) => [key, numberOrUnset(typed) ?? null])),
        ...call,
      },
    };
    if (kind === "logged") create.mutate({ task_id: task.id, kind, output_column: column || undefined, ...named });
    else if (kind === "app" && parent)
      derive.mutate({ id: parent.id, prompts: app.settings?.prompts, simulated_user, ...named });
    else if (kind === "app") create.mutate({ task_id: task.id, ...app.settings, simulated_user, ...named });
    else if (parent) derive.mutate({ id: parent.id, ...settings });
    else create.mutate({ task_id: task.id, ...settings });
  }

  const kinds = KINDS.filter(({ value }) => value !== "logged" || logged.length > 0);
  const number = (key: keyof typeof numbers, fallback: string | number) => ({
    type: "number",
    placeholder: String(fallback),
    value: numbers[key],
    onChange: (typed: string) => setNumbers({ ...numbers, [key]: typed }),
  });

  return (
    <FormDialog
      title={parent ? `Edit “${parent.name}”` : "New run config"}
      description={parent && "This makes a new version. The old one stays, with its results."}
      submitLabel={parent ? "Save as a new version" : "Create run config"}
      disabled={
        (kind === "model" && (model.trim() === "" || !described_tools)) ||
        (kind !== "logged" && simulated_user === undefined) ||
        (kind === "app" && !app.settings) ||
        (detail.isFetching && !detail.isFetchedAfterMount)
      }
      status={parent ? derive : create}
      onSubmit={submit}
      onClose={onClose}
    >
      {!parent && <Segmented label="Source of the outputs" value={kind} options={kinds} onChange={setKind} />}
      {kind === "app" && app.fields}
      {kind === "logged" && logged.some(({ value }) => value) && (
        <SelectField label="Column of the outputs" value={column} options={logged} onChange={setColumn} />
      )}
      {kind === "model" && (
        <>
          <ModelField label="Model" value={model} onChange={setModel} />
          <SelectField
            label="Prompt"
            value={prompt_id}
            options={[
              ...prompts.map((prompt) => ({ value: prompt.id, label: versionLabel(prompt) })),
              { value: NEW_PROMPT, label: "Write a new prompt" },
            ]}
            onChange={setChosenPrompt}
          />
          {prompt_id === NEW_PROMPT && <PromptFields task={task} text={text} onChange={setWritten} />}
          <div className="grid grid-cols-4 gap-3">
            <TextField label="Temperature" min={0} max={2} step="any" {...number("temperature", "Default")} />
            <TextField label="Top p" min={0} max={1} step="any" {...number("top_p", "Default")} />
            <TextField label="Output limit" min={1} {...number("max_tokens", "Automatic")} />
            <TextField label="Tool rounds" min={1} max={50} {...number("max_rounds", DEFAULT_MAX_ROUNDS)} />
          </div>
          <MoreCallOptions value={call} onChange={setCall} />
          <EquipmentFields parent={parent} value={equipment} onChange={setEquipment} />
          {toolFields}
          {outdated && (
            <OutdatedNotice
              outdated={outdated}
              keepSkills={keepSkills}
              onKeepSkills={equipment.skill_ids ? undefined : setWantsOldSkills}
            />
          )}
        </>
      )}
      {kind !== "logged" && userFields}
      <TextField label="Name" optional maxLength={200} value={name} onChange={setName} />
    </FormDialog>
  );
}

function numbersOf(config: RunConfig | undefined) {
  const { temperature = "", top_p = "", max_tokens = "", max_rounds = "" } = config?.parameters ?? {};
  return { temperature: `${temperature}`, top_p: `${top_p}`, max_tokens: `${max_tokens}`, max_rounds: `${max_rounds}` };
}
