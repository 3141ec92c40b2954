import { invalid } from "../core/errors.ts";
import { BaseUrl } from "../core/models/model.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../core/models/providers.ts";
import type { Platform } from "../platform/platform.ts";
import type { Saved, SavedProvider } from "./configuration.ts";
import { compatible } from "./providers/compatible.ts";
import { BUILT_IN } from "./providers/index.ts";
import type { ProviderType } from "./providers/provider.ts";

/** A provider as it is set up now. */
export interface Endpoint {
  provider: string;
  type: ProviderType;
  address: string | null;
  /** Whether it is the provider's own, or the one in the environment. */
  isUsualAddress: boolean;
  key: string | null;
  /** The environment variable that the key is from; null for a saved key. */
  keyVariable: string | null;
  /** What must never show in a message. */
  secrets: string[];
  maxConcurrency: number | null;
  timeoutMs: number;
}

/** What a header can carry. */
export const PLAIN_KEY = /^[\x21-\x7e]{1,2000}$/;

/** Its value is the path of a file of credentials, which may hold spaces and is no secret. */
const namesFile = (keyVariable: string | null): boolean => keyVariable?.endsWith("_CREDENTIALS") ?? false;

/** People paste the address with a final slash, or as far as the route. */
export const tidyAddress = (address: string): string => address.trim().replace(/(\/chat\/completions)?\/*(?=\?|$)/, "");

export const providerNames = (saved: Saved): string[] => [...new Set([...BUILT_IN.keys(), ...saved.providers.keys()])];

/** A server that the user has added stays what it is when its name becomes a built-in provider's. */
export const isBuiltIn = (provider: string, row: SavedProvider | undefined): boolean =>
  BUILT_IN.has(provider) && (row?.built_in ?? true);

/** `customAddress` is from a run config or the command line, and wins over the saved address of `custom`. */
export function endpointOf(
  saved: Saved,
  env: Platform["env"],
  provider: string,
  customAddress?: string | null,
): Endpoint {
  const row = saved.providers.get(provider);
  const type = isBuiltIn(provider, row) ? BUILT_IN.get(provider) : row && compatible;
  if (!type) {
    throw invalid(
      `There is no provider named ${JSON.stringify(provider)}. The providers are: ${providerNames(saved).join(", ")}.`,
    );
  }
  const usual = type.addressFrom?.(env) || type.defaultAddress;
  const given = (provider === "custom" && customAddress) || row?.base_url || usual;
  const address = given ? tidyAddress(given) : null;
  const savedKey = address === null ? undefined : saved.keyFor(provider, address);
  // The environment's key belongs to the environment's address, and not to one typed into Settings.
  const isUsualAddress = usual !== undefined && address === tidyAddress(usual);
  const mayUseEnv = isUsualAddress && savedKey === undefined;
  const keyVariable = (mayUseEnv && type.keyVariables?.find((name) => env[name]?.trim())) || null;
  const key = savedKey ?? (keyVariable && env[keyVariable]?.trim()) ?? null;
  return {
    provider,
    type,
    address,
    isUsualAddress,
    key,
    keyVariable,
    secrets: [
      namesFile(keyVariable) ? null : key,
      ...(type.secretVariables ?? []).map((name) => env[name]?.trim()),
    ].flatMap((secret) => secret || []),
    maxConcurrency: row?.max_concurrency ?? null,
    timeoutMs: (row?.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
  };
}

/** What stops an endpoint from being called, as a sentence with the way out. */
export function problemOf({ provider, type, address, key, keyVariable, isUsualAddress }: Endpoint): string | null {
  if (type.needs === "none") return null;
  if (address === null && type.needs === "key") {
    return `${type.title} has no address. Set one in Settings, such as ${type.hints?.example_address}.`;
  }
  if (address === null) return `The provider ${provider} has no address. Pass --base-url, or set one in Settings.`;
  if (!BaseUrl.safeParse(address).success) {
    return `The address of ${provider} is not a plain http or https URL. Correct it in the environment, or set one in Settings.`;
  }
  if (type.needs === "key" && key === null) {
    return isUsualAddress
      ? `${type.title} has no API key. Set ${type.keyVariables?.[0]} and restart the server if one is running, or add a key in Settings.`
      : `${type.title} has no API key for ${address}. Add a key for it in Settings.`;
  }
  if (key && keyVariable && !namesFile(keyVariable) && !PLAIN_KEY.test(key)) {
    return `${keyVariable} holds a space or another character that no key has. Set it again, and restart the server if one is running.`;
  }
  return null;
}
