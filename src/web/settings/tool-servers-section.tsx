import { Plus, Wrench } from "lucide-react";
import { type ReactNode, useState } from "react";
import { plural } from "../../core/format.ts";
import type { ToolServer } from "../../core/workspace/tools.ts";
import { useApiList, useApiMutation } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Facts, Section } from "../ui/page.tsx";
import { EmptyState, ErrorNotice, Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { Row, RowButton, Rows } from "./rows.tsx";
import { ToolServerDialog } from "./tool-server-dialog.tsx";

export function ToolServersSection(): ReactNode {
  const query = useApiList("list_tool_servers", {});
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Tool servers"
      description="MCP servers whose tools a run config can give to the model under test."
      actions={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add a tool server
        </Button>
      }
    >
      <Loaded query={query}>
        {(servers) =>
          servers.length === 0 ? (
            <EmptyState icon={Wrench} title="No tool servers yet">
              Add one to evaluate a prompt together with the tools that it has in your application.
            </EmptyState>
          ) : (
            <Rows label="Tool servers">
              {servers.map((server) => (
                <ServerRow key={server.id} server={server} />
              ))}
            </Rows>
          )
        }
      </Loaded>
      {adding && <ToolServerDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function ServerRow({ server }: { server: ToolServer }): ReactNode {
  const { id, name, connection, tools } = server;
  const [dialog, setDialog] = useState<"edit" | "delete" | null>(null);
  const close = () => setDialog(null);
  const test = useApiMutation("test_tool_server", {
    inlineError: true,
    onSuccess: (tested) => toast(`Connected. It has ${plural(tested.tools.length, "tool")}.`),
  });
  const remove = useApiMutation("delete_tool_server", { inlineError: true, onSuccess: close });
  return (
    <Row
      title={name}
      badges={tools.length === 0 && <Badge tone="warning">No tools found yet</Badge>}
      detail={connection.transport === "http" ? connection.url : [connection.command, ...connection.args].join(" ")}
      actions={
        <>
          <RowButton verb="Test" of={name} busy={test.isPending} onClick={() => test.mutate({ id })} />
          <RowButton verb="Edit" of={name} onClick={() => setDialog("edit")} />
          <RowButton verb="Delete" of={name} onClick={() => setDialog("delete")} />
        </>
      }
    >
      <ErrorNotice error={test.error} />
      {tools.length > 0 && (
        <details>
          <summary className="w-fit cursor-pointer text-muted">{plural(tools.length, "tool")}</summary>
          <div className="pt-2">
            <Facts facts={Object.fromEntries(tools.map((tool) => [tool.name, tool.description]))} />
          </div>
        </details>
      )}
      {dialog === "edit" && <ToolServerDialog server={server} onClose={close} />}
      {dialog === "delete" && (
        <ConfirmDialog
          title={`Delete ${name}?`}
          submitLabel="Delete"
          status={remove}
          onSubmit={() => remove.mutate({ id })}
          onClose={close}
        >
          Run configs with its tools keep their results, but can't be run again.
        </ConfirmDialog>
      )}
    </Row>
  );
}
