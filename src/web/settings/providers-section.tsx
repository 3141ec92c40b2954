import type { ReactNode } from "react";
import { plural } from "../../core/format.ts";
import type { Provider } from "../../core/models/providers.ts";
import { api } from "../api/client.ts";
import { useApi, useApiMutation } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Notice } from "../ui/states.tsx";
import { DoctorDialog } from "./doctor-dialog.tsx";
import { ProviderDialog } from "./provider-dialog.tsx";
import { DeleteButton, ListSection, Row, RowButton } from "./rows.tsx";

export function ProvidersSection(): ReactNode {
  const { data, error, refetch } = useApi("list_providers", {});
  const names = data?.items.map(({ name }) => name);
  return (
    <ListSection
      title="Providers"
      description="Called directly with your keys, and only once you pick them."
      query={{ data: data?.items.toSorted((a, b) => Number(b.connected) - Number(a.connected)), error, refetch }}
      add={{ label: "Add a server", dialog: (close) => <ProviderDialog taken={names} onClose={close} /> }}
      row={(provider) => <ProviderRow provider={provider} />}
    />
  );
}

function detailOf(provider: Provider): string {
  const { needs, connected, base_url, default_base_url, key_source, key_variable, max_concurrency } = provider;
  if (needs === "none") return "Runs inside Whetstone, with no key";
  if (!connected && needs === "key" && !base_url) return "Needs an address and a key";
  if (!connected && needs === "key") return `Needs a key, here or in ${key_variable}`;
  if (!connected) return base_url ? "Runs models on your own machine" : "Such as llama.cpp, vLLM or LM Studio";
  const facts = [
    (needs === "address" || base_url !== default_base_url) && base_url,
    key_source && (key_source === "settings" ? "Key saved" : `Key from ${key_variable}`),
    max_concurrency && `${plural(max_concurrency, "call")} at once`,
    provider.adaptations.length > 0 && plural(provider.adaptations.length, "adaptation"),
  ];
  return facts.filter(Boolean).join(" · ");
}

function ProviderRow({ provider }: { provider: Provider }): ReactNode {
  const { name, title, connected } = provider;
  const test = useApiMutation("test_provider");
  const actions = (
    <>
      {connected && <RowButton verb="Test" of={title} busy={test.isPending} onClick={() => test.mutate({ name })} />}
      {connected && (
        <RowButton
          verb="Check a model"
          of={`of ${title}`}
          dialog={(close) => <DoctorDialog provider={name} onClose={close} />}
        />
      )}
      <RowButton
        verb={connected ? "Edit" : "Connect"}
        of={title}
        onClick={test.reset}
        dialog={(close) => <ProviderDialog provider={provider} onClose={close} />}
      />
      {provider.saved && (
        <DeleteButton
          verb="Remove"
          of={title}
          warning="Its saved key, address, limits and adaptations are forgotten. Results stay, and jobs that can no longer reach it pause."
          action={() => api.call("delete_provider", { name })}
        />
      )}
    </>
  );
  return (
    <Row
      title={title}
      detail={detailOf(provider)}
      badges={connected && <Badge>Configured</Badge>}
      actions={provider.needs !== "none" && actions}
    >
      {connected && test.data && (
        <div role="status">
          <Notice tone={test.data.ok ? "info" : "error"}>{test.data.message}</Notice>
        </div>
      )}
    </Row>
  );
}
