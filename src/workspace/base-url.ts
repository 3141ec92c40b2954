import { forbidden, invalid } from "../core/errors.ts";
import { isCustom } from "../core/models/model.ts";
import type { Caller } from "../operations/caller.ts";

export function baseUrlOf(
  model: string,
  given: string | null | undefined,
  inherited: string | null,
  caller: Caller,
): string | null {
  if (given === undefined) return isCustom(model) ? inherited : null;
  // Items, the test split among them, are sent to this address.
  if (!caller.rights.configureEndpoints)
    throw forbidden("Only a person can set base_url, and only an owner. Leave it out.");
  if (given !== null && !isCustom(model))
    throw invalid(`A base URL goes only with a model named custom/NAME, not ${model}.`);
  return given;
}
