import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "../../core/format.ts";
import type { ToolServer } from "../../core/workspace/tools.ts";
import { api } from "../api/client.ts";
import { useApiList, useApiMutation } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Facts } from "../ui/page.tsx";
import { EmptyState, ErrorNotice } from "../ui/states.tsx";
import { DeleteButton, ListSection, Row, RowButton } from "./rows.tsx";
import { announceTools, ToolServerDialog } from "./tool-server-dialog.tsx";

export function ToolServersSection(): ReactNode {
  return (
    <ListSection
      title="Tool servers"
      description="MCP servers whose tools a run config can give to the model under test."
      query={useApiList("list_tool_servers", {})}
      add={{ label: "Add a tool server", dialog: (close) => <ToolServerDialog onClose={close} /> }}
      row={(server) => <ServerRow server={server} />}
      empty={
        <EmptyState icon={Wrench} title="No tool servers yet">
          Add one to evaluate a prompt together with the tools that it has in your application.
        </EmptyState>
      }
    />
  );
}

function ServerRow({ server }: { server: ToolServer }): ReactNode {
  const { id, name, connection, tools } = server;
  const test = useApiMutation("test_tool_server", { inlineError: true, onSuccess: announceTools });
  return (
    <Row
      title={name}
      badges={tools.length === 0 && <Badge tone="warning">No tools found yet</Badge>}
      detail={connection.transport === "http" ? connection.url : [connection.command, ...connection.args].join(" ")}
      actions={
        <>
          <RowButton verb="Test" of={name} busy={test.isPending} onClick={() => test.mutate({ id })} />
          <RowButton
            verb="Edit"
            of={name}
            onClick={test.reset}
            dialog={(close) => <ToolServerDialog server={server} onClose={close} />}
          />
          <DeleteButton
            of={name}
            warning="Run configs with its tools keep their results, but can't be run again."
            action={() => api.call("delete_tool_server", { id })}
          />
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
    </Row>
  );
}
