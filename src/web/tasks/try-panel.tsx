import { Play, Plus, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ItemInput } from "../../core/workspace/items.ts";
import { variablesOf } from "../../core/workspace/prompts.ts";
import type { RunConfig } from "../../core/workspace/run-configs.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { missingVariables } from "../../core/workspace/template.ts";
import { api } from "../api/client.ts";
import { skipToken, useApi, useExtra, useMutationOnce } from "../api/queries.ts";
import { ItemDialog } from "../dataset/item-dialog.tsx";
import { ExampleDialog } from "../examples/example-dialog.tsx";
import { OutputView, trialSummary } from "../examples/output-view.tsx";
import { RunConfigDialog } from "../prompts/run-config-dialog.tsx";
import { Button } from "../ui/button.tsx";
import { asOptions, Select } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { ErrorNotice, Loading } from "../ui/states.tsx";
import { Exhibit, Value } from "../ui/value.tsx";

/** Runs one of `runConfigs` on one input. Nothing is stored unless the user saves it as an example. */
export function TryPanel({ task, runConfigs }: { task: TaskDetail; runConfigs: RunConfig[] }): ReactNode {
  const runnable = runConfigs.filter(({ kind }) => kind === "model" || kind === "app");
  const [chosenId, setChosenId] = useState(task.default_run_config_id);
  const config = runnable.find(({ id }) => id === chosenId) ?? runnable.at(-1);
  const [dialog, setDialog] = useState<"input" | "save" | "run-config" | null>(null);
  const close = () => setDialog(null);
  const trial = useMutationOnce({
    mutationFn: (request: { id: string; input: ItemInput }) => api.call("try_run_config", request),
  });
  const input = trial.variables?.input;
  const prompt = useApi("get_prompt", config?.prompt_id ? { id: config.prompt_id } : skipToken);
  const variables = variablesOf(useExtra(prompt));
  // Another run config may have variables that this input can't fill, so its input is shown first.
  const isSameConfig = config?.id === trial.variables?.id;
  const runAgain = (id: string, input: ItemInput) =>
    isSameConfig || (!prompt.isLoading && missingVariables(variables, input).length === 0)
      ? trial.mutate({ id, input })
      : setDialog("input");

  const actions = config ? (
    <>
      {runnable.length > 1 && (
        <Select
          aria-label="Run config to try"
          className="w-52"
          value={config.id}
          options={asOptions(runnable)}
          onChange={setChosenId}
        />
      )}
      <Button icon={Play} onClick={() => setDialog("input")}>
        {input === undefined ? "Enter an input" : "Change the input"}
      </Button>
    </>
  ) : (
    <Button icon={Plus} onClick={() => setDialog("run-config")}>
      New run config
    </Button>
  );

  return (
    <Section
      title="Try it"
      description={
        config ? "One input, not scored or stored." : "This needs a run config: a model with a prompt, or your app."
      }
      actions={actions}
    >
      {config && input !== undefined && (
        <div className="panel flex flex-col gap-3 p-4">
          <Exhibit title="Input">
            <Value value={input} />
          </Exhibit>
          {trial.isPending && <Loading label={`Waiting for the ${config.kind}`} />}
          <ErrorNotice error={trial.error} />
          {trial.data && <OutputView output={trial.data.output} />}
          <div className="flex flex-wrap items-center gap-2">
            <p role="status" className="flex-1 text-xs text-muted">
              {trial.data &&
                `${runnable.find(({ id }) => id === trial.variables.id)?.name} · ${trialSummary(trial.data)}`}
            </p>
            {trial.data && <Button onClick={() => setDialog("save")}>Save as an example</Button>}
            <Button icon={RotateCw} busy={trial.isPending} onClick={() => runAgain(config.id, input)}>
              Run again
            </Button>
          </div>
        </div>
      )}
      {config && !prompt.isLoading && dialog === "input" && (
        <ExampleDialog
          task={task}
          ask="input"
          initial={{ input }}
          variables={variables}
          title={`Try “${config.name}”`}
          submitLabel="Run"
          onClose={close}
          onSubmit={(example) => {
            close();
            trial.mutate({ id: config.id, input: example.input ?? "" });
          }}
        />
      )}
      {dialog === "save" && (
        <ItemDialog task={task} start={{ input, output: trial.data?.output.text }} onClose={close} />
      )}
      {dialog === "run-config" && <RunConfigDialog task={task} onClose={close} />}
    </Section>
  );
}
