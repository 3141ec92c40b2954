import { FileText, Pencil, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, Redirect } from "wouter";
import { plural } from "../../core/format.ts";
import type { Prompt, PromptDetail } from "../../core/workspace/prompts.ts";
import { promptIdsOf, type RunConfig, sourceOf } from "../../core/workspace/run-configs.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { skipToken, useApi, useApiList, useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { Button } from "../ui/button.tsx";
import { Select } from "../ui/fields.tsx";
import { authorName } from "../ui/made-by.tsx";
import { Page, Section } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { PromptDialog } from "./prompt-dialog.tsx";
import { PromptTexts, QuotesWarning } from "./prompt-text.tsx";
import { RunConfigDialog } from "./run-config-dialog.tsx";
import { type Family, newestFirst, VersionBrowser, VersionHeader, versionLabel } from "./versions.tsx";

export function PromptsPage({ task, promptId }: { task: TaskDetail; promptId?: string }): ReactNode {
  const [creating, setCreating] = useState(false);
  const prompts = useApiList("list_prompts", { task_id: task.id });
  const runConfigs = useExtra(useApiList("list_run_configs", { task_id: task.id })) ?? [];
  const family: Family<PromptDetail> = {
    versions: newestFirst(prompts.data ?? []),
    hrefOf: (id) => paths.prompt(task.id, id),
    defaultId: runConfigs.find(({ id }) => id === task.default_run_config_id)?.prompt_id,
  };
  const currentId = promptId ?? family.versions[0]?.id;
  useDescribePage({
    label: `Prompts of ${task.name}`,
    description: `the prompts of the task "${task.name}" (task_id ${task.id})${currentId ? `, with prompt_id ${currentId} open` : ""}`,
  });

  const newPrompt = (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New prompt
    </Button>
  );
  return (
    <Page layout="fill" title="Prompts" actions={newPrompt}>
      <Loaded query={prompts}>
        {() => (
          <VersionBrowser
            {...family}
            taskId={task.id}
            tab="Prompts"
            currentId={currentId}
            noteOf={(prompt) => `${authorName(prompt.author)} · ${plural(prompt.tokens, "token")}`}
          >
            {currentId ? (
              <OpenPrompt task={task} id={currentId} family={family} runConfigs={runConfigs} />
            ) : (
              <EmptyState icon={FileText} title="No prompts yet">
                A prompt is the text that a model gets with each item. Every edit is kept as a new version.
              </EmptyState>
            )}
          </VersionBrowser>
        )}
      </Loaded>
      {/* Unless the address names it, a newer version would take its place, and an open edit would be lost. */}
      {!promptId && currentId && !prompts.isFetching && <Redirect to={family.hrefOf(currentId)} replace />}
      {creating && (
        <PromptDialog task={task} seed={currentId ? undefined : task.instruction} onClose={() => setCreating(false)} />
      )}
    </Page>
  );
}

interface OpenPromptProps {
  task: TaskDetail;
  id: string;
  family: Family<PromptDetail>;
  runConfigs: RunConfig[];
}

function OpenPrompt({ task, id, family, runConfigs }: OpenPromptProps): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "run-config" | null>(null);
  const close = () => setDialog(null);
  const listed = family.versions.find((prompt) => prompt.id === id);
  // One that was made a moment ago is not in the listing yet.
  const fetched = useApi("get_prompt", listed ? skipToken : { id });
  return (
    <Loaded query={{ ...fetched, data: listed ?? fetched.data }}>
      {(prompt) => (
        <>
          <VersionHeader version={prompt} family={family}>
            <Button icon={Pencil} onClick={() => setDialog("edit")}>
              Edit
            </Button>
          </VersionHeader>
          <QuotesWarning taskId={task.id} quotes={prompt.quotes} />
          <ComparedTexts prompt={prompt} prompts={family.versions} />
          <Section
            title="Run configs that use it"
            actions={
              <Button small icon={Plus} onClick={() => setDialog("run-config")}>
                New run config
              </Button>
            }
          >
            <RunConfigLinks runConfigs={runConfigs.filter((config) => promptIdsOf(config).includes(id))} />
          </Section>
          {dialog === "edit" && <PromptDialog task={task} parent={prompt} onClose={close} />}
          {dialog === "run-config" && <RunConfigDialog task={task} prompt={prompt} onClose={close} />}
        </>
      )}
    </Loaded>
  );
}

function ComparedTexts({ prompt, prompts }: { prompt: Prompt; prompts: Prompt[] }): ReactNode {
  const [againstId, setAgainstId] = useState(prompt.parent_id ?? "");
  const others = prompts.filter(({ id, app_prompt }) => id !== prompt.id && app_prompt === prompt.app_prompt);
  const options = others.map((other) => ({ value: other.id, label: `Changes from ${versionLabel(other)}` }));
  return (
    <div className="flex flex-col gap-3">
      {others.length > 0 && (
        <Select
          aria-label="Compare with"
          className="w-72 max-w-full"
          value={againstId}
          options={[{ value: "", label: "This version alone" }, ...options]}
          onChange={setAgainstId}
        />
      )}
      <PromptTexts prompt={prompt} against={others.find(({ id }) => id === againstId)} />
    </div>
  );
}

function RunConfigLinks({ runConfigs }: { runConfigs: RunConfig[] }): ReactNode {
  if (runConfigs.length === 0)
    return <p className="text-muted">None yet. Put it in a run config to try it or evaluate it.</p>;
  return (
    <ul className="panel divide-y divide-line">
      {runConfigs.map((config) => (
        <li key={config.id} className="flex justify-between gap-4 px-3 py-2">
          <Link href={paths.runConfig(config.task_id, config.id)} className="truncate font-medium hover:text-primary">
            {config.name}
          </Link>
          <span className="truncate text-muted">{sourceOf(config)}</span>
        </li>
      ))}
    </ul>
  );
}
