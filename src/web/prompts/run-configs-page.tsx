import { Download, Pencil, Plus, SlidersHorizontal, Star, Tag } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, Redirect } from "wouter";
import { formatCount } from "../../core/format.ts";
import { DEFAULT_MAX_ROUNDS, promptIdsOf, type RunConfig, sourceOf } from "../../core/workspace/run-configs.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { download } from "../api/client.ts";
import { useApi, useApiList, useApiMutation, useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { LabelDialog } from "../labels/label-dialog.tsx";
import { PullCommand } from "../suites/suite-notices.tsx";
import { TryPanel } from "../tasks/try-panel.tsx";
import { Button } from "../ui/button.tsx";
import { Facts, Page } from "../ui/page.tsx";
import { EmptyState, Loaded, Notice } from "../ui/states.tsx";
import { AppSettings } from "./app-settings.tsx";
import { callFacts } from "./more-call-options.tsx";
import { PromptTexts, QuotesWarning } from "./prompt-text.tsx";
import { RunConfigDialog } from "./run-config-dialog.tsx";
import { scenarioFacts } from "./scenario-fields.tsx";
import { type Family, newestFirst, VersionBrowser, VersionHeader } from "./versions.tsx";

export function RunConfigsPage({ task, runConfigId }: { task: TaskDetail; runConfigId?: string }): ReactNode {
  const [creating, setCreating] = useState(false);
  const runConfigs = useApiList("list_run_configs", { task_id: task.id });
  const family: Family<RunConfig> = {
    versions: newestFirst(runConfigs.data ?? []),
    hrefOf: (id) => paths.runConfig(task.id, id),
    defaultId: task.default_run_config_id,
  };
  const currentId = runConfigId ?? family.defaultId ?? family.versions[0]?.id;
  useDescribePage({
    label: `Run configs of ${task.name}`,
    description: `the run configs of the task "${task.name}" (task_id ${task.id})${currentId ? `, with run_config_id ${currentId} open` : ""}`,
  });

  const newRunConfig = (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New run config
    </Button>
  );
  return (
    <Page layout="fill" title="Run configs" actions={newRunConfig}>
      <Loaded query={runConfigs}>
        {() => (
          <VersionBrowser
            {...family}
            taskId={task.id}
            tab="Run configs"
            currentId={currentId}
            noteOf={(config) => (config.kind === "logged" ? "Calls no model" : sourceOf(config))}
          >
            {currentId ? (
              <OpenRunConfig task={task} id={currentId} family={family} />
            ) : (
              <EmptyState icon={SlidersHorizontal} title="No run configs yet">
                A run config is a model or your own app, with its prompts. Evals compare run configs with each other.
              </EmptyState>
            )}
          </VersionBrowser>
        )}
      </Loaded>
      {/* Unless the address names it, a newer version would take its place, and an open edit would be lost. */}
      {!runConfigId && currentId && !runConfigs.isFetching && <Redirect to={family.hrefOf(currentId)} replace />}
      {creating && <RunConfigDialog task={task} onClose={() => setCreating(false)} />}
    </Page>
  );
}

function OpenRunConfig({ task, id, family }: { task: TaskDetail; id: string; family: Family<RunConfig> }): ReactNode {
  const detail = useApi("get_run_config", { id });
  const prompts = useExtra(useApiList("list_prompts", { task_id: task.id }));
  const byId = (wanted: string | null) => family.versions.find((config) => config.id === wanted);
  return (
    <Loaded query={{ ...detail, data: byId(id) ?? detail.data }}>
      {(config) => {
        const prompt = prompts?.find(({ id }) => id === config.prompt_id);
        return (
          <>
            <VersionHeader version={config} family={family}>
              <Actions task={task} config={config} />
            </VersionHeader>
            <QuotesWarning taskId={task.id} quotes={detail.data?.quotes} />
            <PullCommand config={config} />
            {config.kind === "imported" && (
              <Notice>This was imported with its results. To run it here, edit it and choose a model.</Notice>
            )}
            {config.kind === "app" ? (
              <AppSettings config={config} parent={byId(config.parent_id)} prompts={prompts ?? []} />
            ) : config.kind === "logged" ? (
              <Notice>
                This stands for the outputs that your own application logged
                {config.output_column && `, in the column “${config.output_column}”`}. Evaluating it generates nothing.
              </Notice>
            ) : (
              <Settings config={config} parent={byId(config.parent_id)} />
            )}
            {prompt && <PromptTexts prompt={prompt} />}
            {(config.kind === "model" || config.kind === "app") && <TryPanel task={task} runConfigs={[config]} />}
          </>
        );
      }}
    </Loaded>
  );
}

function Actions({ task, config }: { task: TaskDetail; config: RunConfig }): ReactNode {
  const [editing, setEditing] = useState(false);
  const [labelling, setLabelling] = useState(false);
  const labels = (useExtra(useApiList("list_labels", { task_id: task.id })) ?? []).filter(
    ({ run_config_id }) => run_config_id === config.id,
  );
  const setDefault = useApiMutation("set_default_run_config");
  return (
    <>
      {task.default_run_config_id !== config.id && (
        <Button
          icon={Star}
          busy={setDefault.isPending}
          onClick={() => setDefault.mutate({ id: task.id, run_config_id: config.id })}
        >
          Make default
        </Button>
      )}
      {promptIdsOf(config).length > 0 && (
        <Button icon={Tag} onClick={() => setLabelling(true)}>
          {labels.length > 0 ? `Labelled ${labels.map(({ label }) => label).join(", ")}` : "Set a label"}
        </Button>
      )}
      {labelling && <LabelDialog taskId={task.id} runConfigId={config.id} onClose={() => setLabelling(false)} />}
      {config.kind !== "logged" && (
        <>
          <Button icon={Download} onClick={() => download("export_run_config", { id: config.id })}>
            Export as JSON
          </Button>
          <Button icon={Pencil} onClick={() => setEditing(true)}>
            Edit
          </Button>
        </>
      )}
      {editing && <RunConfigDialog task={task} parent={config} onClose={() => setEditing(false)} />}
    </>
  );
}

function settingsOf(config: RunConfig): Record<string, string | null> {
  const { model, base_url, prompt_name, parameters, output_limit, tools, skills } = config;
  const names = (things: Array<{ name: string }>) => things.map(({ name }) => name).join(", ") || "None";
  return {
    Model: model,
    Server: base_url,
    Prompt: prompt_name,
    Temperature: String(parameters.temperature ?? "The provider's default"),
    "Top p": parameters.top_p === undefined ? null : String(parameters.top_p),
    "Output limit": output_limit === null ? null : `${formatCount(output_limit)} tokens`,
    ...callFacts(parameters),
    Tools: names(tools),
    Skills: names(skills),
    ...scenarioFacts(config),
    "Tool rounds": tools.length + skills.length > 0 ? `At most ${parameters.max_rounds ?? DEFAULT_MAX_ROUNDS}` : null,
  };
}

/** Each setting, and beside one that the edit changed, what it was. */
function Settings({ config, parent }: { config: RunConfig; parent: RunConfig | undefined }): ReactNode {
  const before = settingsOf(parent ?? config);
  const shown = (name: string, value: string) => (
    <>
      {name === "Prompt" && config.prompt_id ? (
        <Link href={paths.prompt(config.task_id, config.prompt_id)} className="text-link">
          {value}
        </Link>
      ) : (
        value
      )}
      {before[name] !== value && <span className="ml-2 text-muted">was: {before[name] ?? "not set"}</span>}
    </>
  );
  const facts = Object.entries(settingsOf(config)).map(([name, value]) => [name, value && shown(name, value)]);
  return <Facts facts={Object.fromEntries(facts)} />;
}
