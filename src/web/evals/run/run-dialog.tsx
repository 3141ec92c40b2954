import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { EvalConfig } from "../../../core/evals/evals.ts";
import { plural } from "../../../core/format.ts";
import { type RunConfig, sourceOf } from "../../../core/workspace/run-configs.ts";
import { useApi, useApiList, useApiMutation, useExtra } from "../../api/queries.ts";
import { RunConfigDialog } from "../../prompts/run-config-dialog.tsx";
import { newestFirst } from "../../prompts/versions.tsx";
import { Button } from "../../ui/button.tsx";
import { Checklist } from "../../ui/checklist.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { asOptions, Checkbox, numberOrUnset, SelectField, TextField } from "../../ui/fields.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { ErrorNotice, Notice } from "../../ui/states.tsx";
import { Exhibit, Value } from "../../ui/value.tsx";
import { canRun } from "../judges/kinds.ts";
import { ALL_ITEMS, type Reading, usualBaselineId } from "../reading.ts";
import { SPLITS } from "../reading-bar.tsx";
import { sampleParams } from "../samples.ts";
import { budgetOf, NO_CEILINGS, SpendPanel } from "./spend-panel.tsx";
import { useEstimate } from "./use-estimate.ts";

const MOST_RUN_CONFIGS = 50;

/** A whole number from 1 up. What is still being typed counts as nothing, and the form refuses it. */
function countIn(typed: string, most: number): number | undefined {
  const count = Number(typed);
  return Number.isInteger(count) && count >= 1 && count <= most ? count : undefined;
}

interface RunDialogProps {
  reading: Reading;
  judges: EvalConfig[];
  onClose(): void;
}

export function RunDialog({ reading, judges, onClose }: RunDialogProps): ReactNode {
  const { task, evaluation, address } = reading;
  const [, setParams] = useQueryParams();
  const listing = useApiList("list_run_configs", { task_id: task.id });
  const configs = newestFirst(listing.data ?? []).filter(({ kind }) => kind !== "imported");
  const settings = useExtra(useApi("get_settings", {}));
  const runnable = judges.filter(canRun);
  const [picked, setPicked] = useState<string[]>();
  const [judgeId, setJudgeId] = useState(canRun(reading.judge) ? reading.judge.id : runnable.at(-1)?.id);
  const [split, setSplit] = useState<(typeof SPLITS)[number]["value"]>(address.split ?? ALL_ITEMS);
  const [numbers, setNumbers] = useState({ sample: `${address.sample ?? ""}`, repeats: "", concurrency: "" });
  const [fresh, setFresh] = useState(false);
  const [failuresOf, setFailuresOf] = useState("");
  const [ceilings, setCeilings] = useState(NO_CEILINGS);
  const [creating, setCreating] = useState(false);

  const servers = useExtra(useApiList("list_tool_servers", {}));
  const apps = useExtra(useApiList("list_apps", {}));
  function whatIsLost({ tools, app_id }: RunConfig): string | undefined {
    if (app_id && apps?.every(({ id }) => id !== app_id)) return "Its app was deleted";
    const lostTools = tools.some(({ server_id }) => servers?.every(({ id }) => id !== server_id));
    return lostTools ? "Its tool server was deleted" : undefined;
  }
  const usable = configs.filter((config) => !whatIsLost(config));
  const isUnusable = (id: string): boolean => configs.some((config) => config.id === id && whatIsLost(config));
  const chosen = (picked ?? likelyChoice(reading, usable)).filter((id) => !isUnusable(id));
  const canAim = split === "train" || split === "val";
  const callsApp = configs.some(({ id, kind }) => kind === "app" && chosen.includes(id));
  const isUnversioned = configs.some(({ id, app_version }) => app_version === null && chosen.includes(id));
  const scope = {
    failures_of: (canAim && failuresOf) || undefined,
    eval_config_id: judgeId,
    split: split === ALL_ITEMS ? undefined : split,
    sample: countIn(numbers.sample, 100_000),
    seed: address.seed,
    repeats: countIn(numbers.repeats, 100),
    fresh,
  };
  const { estimate, error } = useEstimate(
    judgeId ? chosen.map((run_config_id) => ({ ...scope, eval_id: evaluation.id, run_config_id })) : [],
  );
  const start = useApiMutation("apply_eval", {
    inlineError: true,
    onSuccess() {
      onClose();
      setParams({ judge: judgeId ?? "", split, ...sampleParams(scope) });
    },
  });
  const submit = () =>
    start.mutate({
      ...scope,
      task: { id: task.id },
      eval: { id: evaluation.id },
      run_configs: chosen.toReversed().map((id) => ({ id })),
      concurrency: numberOrUnset(numbers.concurrency),
      budget: budgetOf(ceilings, estimate),
    });
  const number = (name: keyof typeof numbers) => ({
    type: "number",
    min: 1,
    value: numbers[name],
    onChange: (typed: string) => setNumbers({ ...numbers, [name]: typed }),
  });

  return (
    <>
      <FormDialog
        title={`Run “${evaluation.name}”`}
        description="Each run config becomes a job that works in the background."
        submitLabel={chosen.length > 1 ? `Start ${chosen.length} jobs` : "Start job"}
        disabled={!estimate}
        status={start}
        onSubmit={submit}
        onClose={onClose}
      >
        <Checklist
          label="Run configs"
          entries={configs.map((config) => {
            const lost = whatIsLost(config);
            return {
              ...config,
              note: lost ?? noteOn(config, task.default_run_config_id),
              disabled: lost !== undefined,
            };
          })}
          chosen={chosen}
          most={MOST_RUN_CONFIGS}
          onChange={setPicked}
          action={
            <Button small icon={Plus} onClick={() => setCreating(true)}>
              New run config
            </Button>
          }
        />
        <ErrorNotice error={listing.error} />
        {listing.data && configs.length === 0 && (
          <Notice>
            {listing.data.length === 0
              ? "There is nothing to run yet. A run config is a model with a prompt, or your app."
              : "Imported run configs can't run. Edit one under Prompts and choose a model, or make a new one."}
          </Notice>
        )}
        {judgeId ? (
          <SelectField label="Judge" value={judgeId} options={asOptions(runnable)} onChange={setJudgeId} />
        ) : (
          <Notice tone="warning">Imported judges can't run. Edit one under Judges, and choose a model for it.</Notice>
        )}
        <div className="grid grid-cols-4 gap-3">
          <SelectField label="Split" value={split} options={SPLITS} onChange={setSplit} />
          <TextField label="Sample" placeholder="Every item" max={100_000} {...number("sample")} />
          <TextField label="Repeats" placeholder="1" max={100} {...number("repeats")} />
          <TextField
            label="Calls at once"
            placeholder={`${settings?.job_concurrency ?? ""}`}
            max={256}
            {...number("concurrency")}
          />
        </div>
        {canAim && reading.runConfigs.length > 0 && (
          <SelectField
            label="Aim at"
            hint={
              failuresOf && "Only these failures are run, and any sample beside them, to show what a change breaks."
            }
            value={failuresOf}
            options={[
              { value: "", label: "No items in particular" },
              ...reading.runConfigs.map(({ id, name }) => ({ value: id, label: `The failures of ${name}` })),
            ]}
            onChange={setFailuresOf}
          />
        )}
        <Checkbox
          label="Pay for new outputs instead of using stored ones"
          hint={isUnversioned && "An app without a version is called again in any case."}
          checked={fresh}
          onChange={setFresh}
        />
        {judgeId && chosen.length > 0 && (
          <SpendPanel
            estimate={estimate}
            error={error}
            note={
              estimate &&
              `${plural(estimate.items, "item")} · ${plural(estimate.calls, callsApp ? "call" : "model call")}`
            }
            ceilings={ceilings}
            onChange={setCeilings}
          />
        )}
        {estimate?.first_request && (
          <details>
            <summary className="w-fit text-muted">Show the first request</summary>
            <Exhibit title={configs.find(({ id }) => id === chosen[0])?.name ?? "Request"} capped>
              <Value value={estimate.first_request} />
            </Exhibit>
          </details>
        )}
      </FormDialog>
      {creating && (
        <RunConfigDialog
          task={task}
          onCreated={({ id }) => setPicked([...new Set([id, ...chosen])])}
          onClose={() => setCreating(false)}
        />
      )}
    </>
  );
}

/** The newest run config, with the baseline to compare it with where that has no results yet. */
function likelyChoice(reading: Reading, runnable: RunConfig[]): string[] {
  const baseline = runnable.find(({ id }) => id === usualBaselineId(reading)) ?? runnable.at(-1);
  const unscored = reading.runConfigs.every(({ id }) => id !== baseline?.id);
  return runnable.filter((config, index) => index === 0 || (config === baseline && unscored)).map(({ id }) => id);
}

const noteOn = (config: RunConfig, defaultId: string | null): string =>
  [config.id === defaultId && "Default", sourceOf(config)].filter(Boolean).join(" · ");
