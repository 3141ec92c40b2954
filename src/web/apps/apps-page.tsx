import { Blocks, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { App } from "../../core/workspace/apps.ts";
import { useApiList } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { isOwner } from "../people/me.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { type Column, RowButton, Table } from "../ui/table.tsx";
import { AppDialog } from "./app-dialog.tsx";
import { locationOf } from "./program-draft.ts";

export function AppsPage(): ReactNode {
  const [, navigate] = useLocation();
  const [creating, setCreating] = useState(false);
  useDescribePage({ label: "Apps", description: "the list of their own apps" });
  const open = ({ id }: App) => navigate(paths.app(id));

  const columns: Array<Column<App>> = [
    {
      header: "App",
      cell: (app) => (
        <div className="flex flex-col">
          <RowButton onClick={() => open(app)}>{app.name}</RowButton>
          <span className="truncate text-xs text-muted">{app.program && locationOf(app.program)}</span>
        </div>
      ),
    },
    { header: "Prompts", className: "w-44 truncate", cell: ({ prompts }) => Object.keys(prompts).join(", ") },
    { header: "Version", className: "w-28 truncate", cell: ({ version }) => version },
    {
      header: "Agents",
      className: "w-24",
      cell: ({ open_to_agents }) => (open_to_agents ? <Badge tone="accent">Open</Badge> : <Badge>Closed</Badge>),
    },
  ];
  const setUp = isOwner() && (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      Set up an app
    </Button>
  );
  return (
    <Page title="Apps" actions={setUp}>
      <Loaded query={useApiList("list_apps", {})}>
        {(apps) =>
          apps.length > 0 ? (
            <Table label="Apps" columns={columns} rows={apps} rowKey={({ id }) => id} />
          ) : (
            <EmptyState icon={Blocks} title="No apps yet">
              Evaluate your own application, with its retrieval and its tools: an HTTP endpoint, a function in
              TypeScript or Python, or a command.{!isOwner() && " Ask an owner to set one up."}
            </EmptyState>
          )
        }
      </Loaded>
      {creating && <AppDialog onSaved={open} onClose={() => setCreating(false)} />}
    </Page>
  );
}
