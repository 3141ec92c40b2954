import { isJsonObject } from "../json.ts";
import type { ItemInput } from "./items.ts";

/** The first group is punctuation that changes a number or a sum, as in `1.5`, `2 * 3` and `-4`, and so is kept. */
const PUNCTUATION =
  /([.,:](?<=\d.)(?=\d)|[-*/](?<=[\d)] ?.)(?= ?[\d(-])|-(?<!\p{L}.)(?=\d))|[\p{Po}\p{Pd}\p{Pi}\p{Pf}\p{Pc}]/gu;
/** Brackets around words. Others are kept, since a task may be about nothing else. */
const BRACKETS = /\p{Ps}(?=[\p{L}\p{N}])|\p{Pe}(?<=[\p{L}\p{N}].)/gu;
const SPACING = /[\s\p{Cf}]+/gu;

function normalise(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(normalise).join(" ")}]`;
  if (isJsonObject(value)) {
    const fields = Object.entries(value).map(([name, inner]) => `${normalise(name)} ${normalise(inner)}`);
    return `{${fields.sort().join(" ")}}`;
  }
  if (typeof value !== "string") return String(value);
  const text = value.normalize("NFKC").toLowerCase();
  return text.replace(PUNCTUATION, "$1").replace(SPACING, "").replace(BRACKETS, "") || text.trim();
}

/**
 * The same for near copies: inputs that are equal but for case, spacing and punctuation. A lone column of text is a
 * near copy of that text. Its hash is stored with each item, so a change to it needs a migration.
 */
export const nearCopyKey = (input: ItemInput): string => normalise(unwrapLoneColumn(input));

export function unwrapLoneColumn(input: ItemInput): ItemInput {
  const [first, ...others] = isJsonObject(input) ? Object.values(input) : [];
  return typeof first === "string" && others.length === 0 ? first : input;
}
