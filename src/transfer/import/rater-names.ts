import { clip, oneLine } from "../../core/format.ts";
import { FIRST_OWNER_ID } from "../../core/people/people.ts";
import type { Rater } from "../../core/workspace/ratings.ts";
import type { Caller } from "../../operations/caller.ts";
import { listPeople } from "../../people/people.ts";
import type { Db } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import { fold } from "../read/names.ts";

const LONGEST_NAME = 200;

/** Undefined is the first owner. */
export type RaterNamed = (name: string) => Rater | undefined;

/** A name is that of one of the workbench's people, or else of a rater known only from files. No name is the importer. */
export async function raterNamer(db: Db, { actor }: Caller): Promise<RaterNamed> {
  const known = new Map<string, Rater | undefined>([["", actor.person]]);
  for (const { id, name } of await listPeople(db))
    known.set(fold(name), id === FIRST_OWNER_ID ? undefined : { id, name });
  return (written) => {
    const key = fold(written);
    if (!known.has(key)) {
      known.set(key, {
        id: `rater_${fingerprintOf(key).slice(0, 16)}`,
        name: clip(oneLine(written.trim()), LONGEST_NAME - 1),
      });
    }
    return known.get(key);
  };
}
