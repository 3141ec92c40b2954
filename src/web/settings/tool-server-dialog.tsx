import { type ReactNode, useState } from "react";
import { plural } from "../../core/format.ts";
import type { ToolConnection, ToolServer } from "../../core/workspace/tools.ts";
import { api } from "../api/client.ts";
import { refreshQueries, useWrite } from "../api/queries.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Checkbox, Segmented, TextArea, TextField } from "../ui/fields.tsx";
import { linesOf, pairsIn } from "../ui/lines.ts";
import { toast } from "../ui/toast.tsx";

const TRANSPORTS = [
  { value: "stdio", label: "A program" },
  { value: "http", label: "An address" },
] as const;

export const announceTools = ({ tools }: ToolServer): void =>
  toast(`Connected. It has ${plural(tools.length, "tool")}.`);

export function ToolServerDialog({ server, onClose }: { server?: ToolServer; onClose(): void }): ReactNode {
  const saved = server?.connection;
  // Set once the server is stored, so that trying again after a failed test doesn't add a second one.
  const [id, setId] = useState(server?.id);
  const [name, setName] = useState(server?.name ?? "");
  const [transport, setTransport] = useState(saved?.transport ?? "stdio");
  const [command, setCommand] = useState(saved?.transport === "stdio" ? saved.command : "");
  const [args, setArgs] = useState(saved?.transport === "stdio" ? saved.args.join("\n") : "");
  const [url, setUrl] = useState(saved?.transport === "http" ? saved.url : "");
  const [secrets, setSecrets] = useState("");
  const [savedNames, setSavedNames] = useState(server?.secret_names ?? []);
  const [clearSecrets, setClearSecrets] = useState(false);

  async function saveAndTest(connection: ToolConnection): Promise<ToolServer> {
    const fields = { name, connection, secrets: pairsIn(secrets, "secret") ?? (clearSecrets ? {} : undefined) };
    const stored = await (id
      ? api.call("update_tool_server", { id, ...fields })
      : api.call("create_tool_server", fields));
    setId(stored.id);
    setSavedNames(stored.secret_names);
    return api.call("test_tool_server", { id: stored.id }).finally(() => void refreshQueries());
  }
  const save = useWrite(saveAndTest, {
    inlineError: true,
    onSuccess(tested) {
      announceTools(tested);
      onClose();
    },
  });

  const isProgram = transport === "stdio";
  return (
    <FormDialog
      title={server ? `Edit ${server.name}` : "Add a tool server"}
      submitLabel="Save and test"
      status={save}
      onClose={onClose}
      onSubmit={() =>
        save.mutate(isProgram ? { transport, command: command.trim(), args: linesOf(args) } : { transport, url })
      }
    >
      <TextField label="Name" required value={name} onChange={setName} />
      <Segmented<ToolConnection["transport"]>
        label="How it is reached"
        options={TRANSPORTS}
        value={transport}
        onChange={setTransport}
      />
      {isProgram ? (
        <>
          <TextField
            label="Program"
            required
            placeholder="node"
            hint="It runs on the server's machine with your rights, and not through a shell."
            value={command}
            onChange={setCommand}
          />
          <TextArea mono optional rows={2} label="Arguments" hint="One on each line." value={args} onChange={setArgs} />
        </>
      ) : (
        <TextField
          label="Address"
          type="url"
          required
          placeholder="http://localhost:3000/mcp"
          value={url}
          onChange={setUrl}
        />
      )}
      <TextArea
        mono
        optional
        rows={2}
        spellCheck={false}
        label={isProgram ? "Environment variables" : "Headers"}
        placeholder={isProgram ? "API_KEY=…" : "Authorization: Bearer …"}
        hint={
          savedNames.length > 0
            ? `Saved: ${savedNames.join(", ")}. What you enter replaces all of them.`
            : "One on each line. They are never shown again."
        }
        value={secrets}
        onChange={setSecrets}
      />
      {savedNames.length > 0 && secrets.trim() === "" && (
        <Checkbox
          label={`Remove the saved ${isProgram ? "variables" : "headers"}`}
          checked={clearSecrets}
          onChange={setClearSecrets}
        />
      )}
    </FormDialog>
  );
}
