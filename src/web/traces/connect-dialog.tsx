import { CircleCheck, KeyRound, LoaderCircle } from "lucide-react";
import { type ReactNode, useState } from "react";
import { plural } from "../../core/format.ts";
import { exporterScript } from "../../core/traces/exporter.ts";
import type { TraceKey } from "../../core/traces/settings.ts";
import { useApiList, useApiMutation } from "../api/queries.ts";
import { isOwner } from "../people/me.ts";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { ConfirmDialog, Dialog } from "../ui/dialog.tsx";
import { Segmented, TextField } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { TimeAgo } from "../ui/time.tsx";

const SET_UPS = {
  Python: `pip install opentelemetry-distro opentelemetry-exporter-otlp-proto-http \\
  openinference-instrumentation-openai
opentelemetry-instrument --metrics_exporter none --logs_exporter none python app.py`,
  "AI SDK": `import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";

const spanProcessors = [new BatchSpanProcessor(new OTLPTraceExporter())];
new NodeTracerProvider({ spanProcessors }).register();

await generateText({ model, prompt, experimental_telemetry: { isEnabled: true } });`,
};
const LANGUAGES = (["Python", "AI SDK"] as const).map((value) => ({ value, label: value }));

interface ConnectDialogProps {
  projectId: string | undefined;
  traceCount: number;
  onClose(): void;
}

export function ConnectDialog({ projectId, traceCount, onClose }: ConnectDialogProps): ReactNode {
  const keys = useApiList("list_trace_keys", { project_id: projectId });
  const create = useApiMutation("create_trace_key", { inlineError: true });
  const [name, setName] = useState("");
  const [language, setLanguage] = useState<keyof typeof SET_UPS>("Python");
  const [revoking, setRevoking] = useState<TraceKey>();
  const [countAtStart] = useState(traceCount);
  const arrived = traceCount - countAtStart;

  const columns: Array<Column<TraceKey>> = [
    { header: "Name", className: "truncate", cell: ({ name }) => name },
    {
      header: "Key",
      className: "w-24 text-muted",
      cell: ({ last_characters }) => `…${last_characters}`,
    },
    { header: "Made", className: "w-32 text-muted", cell: ({ created_at }) => <TimeAgo at={created_at} /> },
    {
      header: "Actions",
      hideHeader: true,
      className: "w-24 text-right",
      cell: (key) =>
        isOwner() && (
          <Button small variant="ghost" aria-label={`Revoke ${key.name}`} onClick={() => setRevoking(key)}>
            Revoke
          </Button>
        ),
    },
  ];
  const footer = (
    <>
      <p role="status" className="flex flex-1 items-center gap-2 text-muted">
        {arrived > 0 ? <CircleCheck className="text-success" /> : <LoaderCircle className="motion-safe:animate-spin" />}
        {arrived > 0 ? `${plural(arrived, "trace")} arrived` : "Waiting for traces"}
      </p>
      <Button variant={arrived > 0 ? "primary" : "plain"} onClick={onClose}>
        Done
      </Button>
    </>
  );

  return (
    <>
      <Dialog
        title="Connect an app"
        description="Any OpenTelemetry exporter can send traces here."
        footer={footer}
        onClose={onClose}
      >
        <div className="flex flex-col gap-6">
          <Section
            title="1. Make a key"
            description={`It can send traces to this project, and do nothing else.${isOwner() ? "" : " Ask an owner for one."}`}
          >
            {isOwner() && (
              <form
                className="flex items-end gap-2"
                onSubmit={(event) => {
                  event.preventDefault();
                  create.mutate({ project_id: projectId, name: name.trim() || undefined });
                }}
              >
                <TextField
                  label="Name"
                  className="flex-1"
                  placeholder="My app"
                  maxLength={200}
                  value={name}
                  onChange={setName}
                />
                <Button type="submit" icon={KeyRound} busy={create.isPending}>
                  Make a key
                </Button>
              </form>
            )}
            <ErrorNotice error={create.error ?? keys.error} />
            {keys.data && keys.data.length > 0 && (
              <Table label="Keys" columns={columns} rows={keys.data} rowKey={({ id }) => id} />
            )}
          </Section>
          <Section
            title="2. Set these where your app runs"
            description={create.data && "Copy them now. The key is not shown again."}
          >
            <Snippet
              label="Copy the variables"
              text={exporterScript(location.origin, create.data?.key ?? "YOUR_KEY")}
            />
          </Section>
          <Section
            title="3. Instrument your app, unless it is already"
            actions={<Segmented label="Set-up for" value={language} options={LANGUAGES} onChange={setLanguage} />}
          >
            <Snippet label="Copy the set-up" text={SET_UPS[language]} />
            <p className="text-muted">Whole apps to try are in examples/traced-python and examples/traced-node.</p>
          </Section>
        </div>
      </Dialog>
      {revoking && <RevokeDialog traceKey={revoking} onClose={() => setRevoking(undefined)} />}
    </>
  );
}

function Snippet({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <div className="flex items-start gap-2 rounded-field border border-line bg-base-200 py-2 pr-2 pl-3">
      <pre className="min-w-0 flex-1 font-mono text-xs leading-5 break-all whitespace-pre-wrap">{text}</pre>
      <CopyButton text={text} label={label} />
    </div>
  );
}

function RevokeDialog({ traceKey: { id, name }, onClose }: { traceKey: TraceKey; onClose(): void }): ReactNode {
  const revoke = useApiMutation("delete_trace_key", { inlineError: true, onSuccess: onClose });
  return (
    <ConfirmDialog
      title="Revoke this key?"
      submitLabel="Revoke key"
      status={revoke}
      onSubmit={() => revoke.mutate({ id })}
      onClose={onClose}
    >
      An app that uses “{name}” can send no more traces. Those that it has sent stay.
    </ConfirmDialog>
  );
}
