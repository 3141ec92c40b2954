import { forbidden } from "../core/errors.ts";
import { canonicalJson } from "../core/json.ts";
import { splitModelName } from "../core/models/model.ts";
import type { Caller } from "../operations/caller.ts";

const FIELDS = ["extra_body", "extra_headers"] as const;

/** The extra request fields and headers of a run config or a judge. */
interface Passthrough {
  extra_body?: Record<string, unknown>;
  extra_headers?: Record<string, string>;
}

/** They were meant for one provider, and a header may hold a credential, so they don't follow an edit to another. */
export function inheritedPassthrough(model: string, parent: (Passthrough & { model: string }) | null): Passthrough {
  if (!parent || splitModelName(parent.model).provider !== splitModelName(model).provider) return {};
  return Object.fromEntries(FIELDS.flatMap((name) => (parent[name] ? [[name, parent[name]]] : [])));
}

/** An agent may repeat the extra fields that it inherits, and set nothing else. */
export function requirePassthroughRights(
  given: { [Name in keyof Passthrough]?: unknown },
  inherited: Passthrough,
  caller: Caller,
): void {
  if (caller.rights.configureEndpoints) return;
  const { extra_body = inherited.extra_body, extra_headers } = given;
  if (extra_headers === undefined && canonicalJson(extra_body) === canonicalJson(inherited.extra_body)) return;
  throw forbidden(
    "Only a person can set extra_body or extra_headers, and only an owner. Leave them out: an edit keeps its parent's.",
  );
}

export const hideHeaders = <Settings extends object>(settings: Settings, caller: Caller): Settings =>
  caller.rights.configureEndpoints || !("extra_headers" in settings)
    ? settings
    : { ...settings, extra_headers: undefined };
