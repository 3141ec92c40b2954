import { Check, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { plural } from "../../core/format.ts";
import type { Provider } from "../../core/models/providers.ts";
import { useApi, useApiMutation } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Section } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { ProviderDialog } from "./provider-dialog.tsx";
import { Row, RowButton, Rows } from "./rows.tsx";

export function ProvidersSection(): ReactNode {
  const query = useApi("list_providers", {});
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Providers"
      description="Called directly with your keys, and only once you pick them."
      actions={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add a server
        </Button>
      }
    >
      <Loaded query={query}>
        {({ items }) => (
          <Rows label="Providers">
            {items.map((provider) => (
              <ProviderRow key={provider.name} provider={provider} />
            ))}
          </Rows>
        )}
      </Loaded>
      {adding && <ProviderDialog taken={query.data?.items.map(({ name }) => name)} onClose={() => setAdding(false)} />}
    </Section>
  );
}

function detailOf(provider: Provider): string {
  const { needs, connected, base_url, default_base_url, key_source, key_variable, max_concurrency } = provider;
  if (needs === "none") return "Runs inside Whetstone, with no key";
  if (!connected && needs === "key") return `Needs a key, here or in ${key_variable}`;
  if (!connected) return base_url ? "Runs models on your own machine" : "Such as llama.cpp, vLLM or LM Studio";
  const facts = [
    (needs === "address" || base_url !== default_base_url) && base_url,
    key_source && (key_source === "settings" ? "Key saved" : `Key from ${key_variable}`),
    max_concurrency && `${plural(max_concurrency, "call")} at once`,
  ];
  return facts.filter(Boolean).join(" · ");
}

function ProviderRow({ provider }: { provider: Provider }): ReactNode {
  const { name, title, connected } = provider;
  const [dialog, setDialog] = useState<"edit" | "remove" | null>(null);
  const test = useApiMutation("test_provider");
  const close = () => setDialog(null);
  const remove = useApiMutation("delete_provider", { inlineError: true, onSuccess: close });
  function open(which: "edit" | "remove"): void {
    test.reset();
    setDialog(which);
  }
  return (
    <Row
      title={title}
      detail={detailOf(provider)}
      badges={
        connected && (
          <Badge tone="success">
            <Check />
            Set up
          </Badge>
        )
      }
      actions={
        provider.needs !== "none" && (
          <>
            {connected && (
              <RowButton verb="Test" of={title} busy={test.isPending} onClick={() => test.mutate({ name })} />
            )}
            <RowButton verb={connected ? "Edit" : "Connect"} of={title} onClick={() => open("edit")} />
            {provider.saved && <RowButton verb="Remove" of={title} onClick={() => open("remove")} />}
          </>
        )
      }
    >
      {test.data && (
        <div role="status">
          <Notice tone={test.data.ok ? "info" : "error"}>{test.data.message}</Notice>
        </div>
      )}
      {dialog === "edit" && <ProviderDialog provider={provider} onClose={close} />}
      {dialog === "remove" && (
        <ConfirmDialog
          title={`Remove ${title}?`}
          submitLabel="Remove"
          status={remove}
          onSubmit={() => remove.mutate({ name })}
          onClose={close}
        >
          Its saved key, address and limit are forgotten. Results stay, and jobs that can no longer reach it pause.
        </ConfirmDialog>
      )}
    </Row>
  );
}
