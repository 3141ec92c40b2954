import { z } from "zod";
import { Id } from "../ids.ts";
import { LongText } from "../judges/fields.ts";

export const NewPreference = z.object({
  output_a: LongText.describe("One output."),
  output_b: LongText.describe("The other."),
  winner: z.enum(["a", "b", "tie"]).describe("The one that the person found better."),
});
export type NewPreference = z.infer<typeof NewPreference>;

export const Preference = z
  .object({
    id: Id.describe("The preference's id."),
    item_id: Id.describe("The item that both outputs answer."),
    ...NewPreference.shape,
    person_id: Id.nullable().describe("Who chose; null for one from a file, or from the workspace's own token."),
  })
  .meta({ id: "Preference" });
export type Preference = z.infer<typeof Preference>;

/** The same choice with `first` as output A; undefined if it is about other outputs. */
export function winnerAmong(
  { output_a, output_b, winner }: NewPreference,
  first: string,
  second: string,
): Preference["winner"] | undefined {
  if (output_a === first && output_b === second) return winner;
  return output_a === second && output_b === first ? ({ a: "b", b: "a", tie: "tie" } as const)[winner] : undefined;
}
