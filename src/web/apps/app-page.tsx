import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { formatCost } from "../../core/format.ts";
import type { App } from "../../core/workspace/apps.ts";
import { api } from "../api/client.ts";
import { useApi, useApiMutation } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useScope } from "../frame/scope.tsx";
import { useDescribePage } from "../frame/viewing.ts";
import { NamedPromptText } from "../prompts/prompt-text.tsx";
import { DeleteButton } from "../settings/rows.tsx";
import { Button } from "../ui/button.tsx";
import { Facts, Page, Section } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { AppDialog } from "./app-dialog.tsx";
import { locationOf } from "./program-draft.ts";
import { TryApp } from "./try-app.tsx";

export function AppPage({ id }: { id: string }): ReactNode {
  return <Loaded query={useApi("get_app", { id })}>{(app) => <OpenApp app={app} />}</Loaded>;
}

function OpenApp({ app }: { app: App }): ReactNode {
  const { id, name, program, prompts, version, max_cost_usd, secret_names } = app;
  const [, navigate] = useLocation();
  const { task } = useScope();
  const [editing, setEditing] = useState(false);
  useDescribePage({
    label: name,
    description: `the app "${name}" (app_id ${id}), which is ${app.open_to_agents ? "open" : "closed"} to you`,
  });

  // Only an owner is shown the program, and only an owner may change it.
  const actions = program && (
    <>
      <DeleteButton
        of={name}
        warning="Its secrets are deleted. Its run configs keep their results, but can't be run again."
        action={() => api.call("delete_app", { id }).then(() => navigate(paths.apps()))}
      />
      <Button icon={Pencil} onClick={() => setEditing(true)}>
        Edit
      </Button>
    </>
  );
  return (
    <Page layout="narrow" title={name} parent={{ label: "Apps", href: paths.apps() }} actions={actions}>
      <Facts
        facts={{
          Program: program && locationOf(program),
          Version: version ?? "None, so every run calls it again",
          "Maximum cost per call": max_cost_usd === null ? "Not declared" : formatCost(max_cost_usd),
          Secrets: secret_names.join(", ") || null,
          "To evaluate it": (
            <>
              Choose it in a new run config of{" "}
              <Link href={task ? paths.runConfigs(task.id) : paths.tasks()} className="text-link">
                {task?.name ?? "a task"}
              </Link>
            </>
          ),
        }}
      />
      <TryApp app={app} />
      {Object.keys(prompts).length > 0 && (
        <Section title="Named prompts" description="A new run config starts from these, and keeps its own versions.">
          {Object.entries(prompts).map(([name, text]) => (
            <NamedPromptText key={name} name={name} text={text} />
          ))}
        </Section>
      )}
      <AgentAccess app={app} />
      <Ceilings app={app} />
      {editing && <AppDialog app={app} onClose={() => setEditing(false)} />}
    </Page>
  );
}

function AgentAccess({ app: { id, program, open_to_agents } }: { app: App }): ReactNode {
  const update = useApiMutation("update_app");
  return (
    <Section
      title="Agents"
      description={
        open_to_agents
          ? "Open. The assistant and MCP clients may call it, with inputs and prompts of their own, under a ceiling in calls."
          : "Closed. The assistant and MCP clients can read its results, and can't call it."
      }
      actions={
        program && (
          <Button busy={update.isPending} onClick={() => update.mutate({ id, open_to_agents: !open_to_agents })}>
            {open_to_agents ? "Close to agents" : "Open to agents"}
          </Button>
        )
      }
    >
      <Notice tone="warning">
        An app that keeps its inputs can reveal the test split to agents. It is sent test items, and if it stores them
        in a memory, a cache or an index, an agent can ask for them back. Open only an app that forgets each call, and
        whose tools you would let an agent use.
      </Notice>
    </Section>
  );
}

function Ceilings({ app: { max_cost_usd } }: { app: App }): ReactNode {
  const dollars =
    max_cost_usd === null
      ? "Covers only the cost that the app reports, after each call, so it can be exceeded. Declare a maximum cost per call to have it reserved beforehand."
      : `Reserves ${formatCost(max_cost_usd)} before each call, and counts that unless the app reports a cost. It holds only if no call costs more.`;
  return (
    <Section title="What a ceiling covers" description="Whetstone can't see what the app spends on its own models.">
      <Facts
        facts={{
          "In calls": "Always holds. Retries and failed calls count.",
          "In dollars": dollars,
          "In tokens": "Covers only the tokens that the app reports, after each call.",
        }}
      />
    </Section>
  );
}
