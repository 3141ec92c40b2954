import type { ReactNode } from "react";
import type { InputOf } from "../../core/client.ts";
import type { Provider } from "../../core/models/providers.ts";
import { api } from "../api/client.ts";
import { TextField } from "../ui/fields.tsx";

interface FieldProps {
  /** Undefined for a server that is being added. */
  provider: Provider | undefined;
  value: string;
  onChange(value: string): void;
}

export function AddressField({ provider, ...field }: FieldProps): ReactNode {
  const usual = provider?.default_base_url;
  return (
    <TextField
      label="Address"
      type="url"
      optional={Boolean(usual)}
      required={!usual}
      placeholder={usual ?? provider?.hints.example_address ?? "http://localhost:8080/v1"}
      hint={
        provider?.hints.address ??
        (usual ? "Leave it empty for the usual address." : "Where its OpenAI-compatible API is. Most end in /v1.")
      }
      {...field}
    />
  );
}

/** `moved` says that the address is being changed, which no present key follows. */
export function KeyField({ provider, moved, ...field }: FieldProps & { moved?: boolean }): ReactNode {
  const source = moved ? null : provider?.key_source;
  const needed = provider?.needs === "key";
  const hints = {
    settings: "A key is saved. Leave this empty to keep it.",
    environment: `The key in ${provider?.key_variable} is used unless you enter one.`,
    none:
      moved && provider?.key_source
        ? "The present key is never sent to another address, so enter the key for this one."
        : (provider?.hints.key ?? "It is sent only to this provider, and never shown again."),
  };
  return (
    <TextField
      label="API key"
      type="password"
      autoComplete="new-password"
      optional={!needed}
      required={needed && !source}
      hint={hints[source ?? "none"]}
      {...field}
    />
  );
}

/** The address that the user typed, as opposed to the usual one. */
export const ownAddress = (provider: Provider | undefined): string =>
  provider?.base_url === provider?.default_base_url ? "" : (provider?.base_url ?? "");

export async function saveAndTest(change: InputOf<"save_provider">): Promise<{ ok: boolean; message: string }> {
  await api.call("save_provider", change);
  return api.call("test_provider", { name: change.name });
}
