import { type ReactNode, useState } from "react";
import type { Adaptation } from "../../core/models/adaptations.ts";
import { DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS, type Provider } from "../../core/models/providers.ts";
import { MAX_CONCURRENCY } from "../../core/models/settings.ts";
import { useWrite } from "../api/queries.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { numberOrUnset, TextField } from "../ui/fields.tsx";
import { Notice } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { AdaptationsField } from "./adaptations-field.tsx";
import { AddressField, KeyField, ownAddress, saveAndTest } from "./connection.tsx";
import { NumberField, typed } from "./number-field.tsx";

interface ProviderDialogProps {
  /** Without it, the dialog adds a server. */
  provider?: Provider;
  /** The names that a new server can't have. */
  taken?: string[];
  onClose(): void;
}

export function ProviderDialog({ provider, taken, onClose }: ProviderDialogProps): ReactNode {
  const [name, setName] = useState(provider?.name ?? "");
  const [address, setAddress] = useState(ownAddress(provider));
  const [key, setKey] = useState("");
  const [limit, setLimit] = useState(typed(provider?.max_concurrency));
  const [timeout, setTimeoutText] = useState(typed(provider?.timeout_seconds));
  // Unset until edited, so that saving keeps what a running job has learned meanwhile.
  const [adaptations, setAdaptations] = useState<Adaptation[]>();
  const moved = address !== ownAddress(provider);
  // A server that this dialog has saved, with a failed test, must stay open to correction.
  const [others] = useState(taken);
  const save = useWrite(saveAndTest, {
    inlineError: true,
    onSuccess({ ok, message }) {
      if (!ok) return;
      toast(message);
      onClose();
    },
  });
  const isTaken = others?.includes(name);
  const fields = [
    <AddressField key="address" provider={provider} value={address} onChange={setAddress} />,
    <KeyField key="key" provider={provider} moved={moved} value={key} onChange={setKey} />,
  ];
  return (
    <FormDialog
      size="small"
      title={provider?.title ?? "Add an OpenAI-compatible server"}
      submitLabel="Save and test"
      status={save}
      disabled={isTaken}
      onClose={onClose}
      onSubmit={() =>
        save.mutate({
          name,
          base_url: address.trim() || null,
          api_key: key.trim() || undefined,
          max_concurrency: numberOrUnset(limit) ?? null,
          timeout_seconds: numberOrUnset(timeout) ?? null,
          adaptations,
        })
      }
    >
      {!provider && (
        <TextField
          label="Name"
          required
          placeholder="lab"
          hint={`Its models will be called ${name || "name"}/model.`}
          error={isTaken ? "There is already a provider with this name." : undefined}
          value={name}
          onChange={(text) => setName(text.toLowerCase().replaceAll(" ", "-"))}
        />
      )}
      {provider?.needs === "key" && provider.default_base_url ? fields.toReversed() : fields}
      <NumberField
        whole
        optional
        label="Calls at once"
        hint="Shared by all jobs and conversations."
        placeholder="No limit"
        max={MAX_CONCURRENCY}
        value={limit}
        onChange={setLimit}
      />
      <NumberField
        whole
        optional
        label="Timeout in seconds"
        hint="The longest that one call may take."
        placeholder={String(DEFAULT_TIMEOUT_SECONDS)}
        max={MAX_TIMEOUT_SECONDS}
        value={timeout}
        onChange={setTimeoutText}
      />
      {save.data?.ok === false && <Notice tone="error">Saved, but the test failed: {save.data.message}</Notice>}
      <AdaptationsField
        provider={provider}
        value={adaptations ?? ((!moved && provider?.adaptations) || [])}
        onChange={setAdaptations}
      />
    </FormDialog>
  );
}
