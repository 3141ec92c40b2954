import { createHash, randomBytes } from "node:crypto";
import { conflict, forbidden, invalid, notFound } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import { FIRST_OWNER_ID, type Person } from "../core/people/people.ts";
import type { Role } from "../core/people/roles.ts";
import type { Budget } from "../core/schemas.ts";
import { announceNewTerms } from "../models/index.ts";
import { FIRST_OWNER, type Identity } from "../operations/caller.ts";
import type { Platform } from "../platform/platform.ts";
import { defineTopic } from "../queue/bus.ts";
import { fromJson, toJson } from "../storage/json.ts";
import { afterCommit, type Db, type Tx } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";

type PersonRow = Tables["people"];
export type StoredPerson = Omit<Person, "spent_this_month">;

export const MOST_PEOPLE = 500;

/** A person's token or role has changed. */
export const accessChanged = defineTopic<string>("access-changed");

const UNNAMED_OWNER: PersonRow = {
  id: FIRST_OWNER_ID,
  number: 0,
  name: toJson("Owner"),
  role: "owner",
  token_hash: null,
  monthly_ceiling: null,
  revoked_at: null,
};

/** A token has 192 random bits, so a slow hash would add nothing. */
const hashOf = (token: string): string => createHash("sha256").update(token).digest("hex");

const toPerson = ({ id, name, role, monthly_ceiling, revoked_at }: PersonRow): StoredPerson => ({
  id,
  name: fromJson(name),
  role,
  monthly_ceiling: monthly_ceiling && fromJson(monthly_ceiling),
  revoked_at,
});

const toIdentity = ({ id, name, role }: StoredPerson): Identity =>
  id === FIRST_OWNER_ID ? FIRST_OWNER : { person: { id, name }, role };

/** The first owner, then the others in the order in which they were added. */
export async function listPeople(db: Db): Promise<StoredPerson[]> {
  const rows = await db.selectFrom("people").selectAll().orderBy("number").execute();
  return (rows[0]?.id === FIRST_OWNER_ID ? rows : [UNNAMED_OWNER, ...rows]).map(toPerson);
}

export async function getPerson(db: Db, id: string): Promise<StoredPerson> {
  const row = await db.selectFrom("people").selectAll().where("id", "=", id).executeTakeFirst();
  if (!row && id !== FIRST_OWNER_ID) throw notFound("person", id);
  return toPerson(row ?? UNNAMED_OWNER);
}

export async function findByToken(db: Db, token: string): Promise<Identity | undefined> {
  const row = await db.selectFrom("people").selectAll().where("token_hash", "=", hashOf(token)).executeTakeFirst();
  return row && toIdentity(toPerson(row));
}

/** Whom an agent works for, with the rights that they have now. Null is the first owner. */
export async function currentIdentity(db: Db, personId: string | null): Promise<Identity> {
  if (personId === null) return FIRST_OWNER;
  const person = await getPerson(db, personId);
  if (person.revoked_at !== null) throw forbidden(`${person.name}'s access to this workbench has been revoked.`);
  return toIdentity(person);
}

/** Changes to people take turns on the first owner's row, so that two can't be given one name. */
async function lockPeople(tx: Tx): Promise<StoredPerson[]> {
  await tx
    .insertInto("people")
    .values(UNNAMED_OWNER)
    .onConflict((on) => on.column("id").doUpdateSet({ number: 0 }))
    .execute();
  return listPeople(tx);
}

function checkPerson(person: StoredPerson, all: StoredPerson[]): void {
  const { id, name, role, monthly_ceiling } = person;
  const namesake = all.find((other) => other.id !== id && other.name.toLowerCase() === name.toLowerCase());
  if (namesake) {
    const wayOut =
      namesake.revoked_at === null ? "Choose another name" : "Give them a new link, or choose another name";
    throw conflict(`There is already a person named "${namesake.name}". ${wayOut}.`);
  }
  if (monthly_ceiling && role !== "member") {
    throw invalid("Only a member can have a monthly ceiling: an owner could lift it, and a rater spends nothing.");
  }
}

const columnsOf = ({ name, role, monthly_ceiling }: StoredPerson) => ({
  name: toJson(name),
  role,
  monthly_ceiling: monthly_ceiling && toJson(monthly_ceiling),
});

export interface PersonFields {
  name: string;
  role: Role;
  monthly_ceiling?: Budget | null;
}

export type People = ReturnType<typeof createPeople>;

export function createPeople({ bus, clock }: Platform) {
  function announceAccess(tx: Tx, id: string): void {
    afterCommit(tx, () => bus.publish(accessChanged, id));
  }

  async function setToken(tx: Tx, id: string, token: string | null): Promise<StoredPerson> {
    if (id === FIRST_OWNER_ID) {
      throw invalid(
        "The first owner has the server's own token. To change it, stop the server and delete the file token.",
      );
    }
    const row = await tx
      .updateTable("people")
      .set({ token_hash: token && hashOf(token), revoked_at: token ? null : clock.now() })
      .where("id", "=", id)
      .returningAll()
      .executeTakeFirst();
    if (!row) throw notFound("person", id);
    announceAccess(tx, id);
    announceNewTerms(tx, bus, id);
    return toPerson(row);
  }

  async function issueToken(tx: Tx, id: string): Promise<StoredPerson & { token: string }> {
    const token = randomBytes(24).toString("hex");
    return { ...(await setToken(tx, id, token)), token };
  }

  return {
    issueToken,
    revoke: (tx: Tx, id: string): Promise<StoredPerson> => setToken(tx, id, null),

    async add(tx: Tx, { monthly_ceiling = null, ...fields }: PersonFields): Promise<StoredPerson & { token: string }> {
      const all = await lockPeople(tx);
      if (all.length >= MOST_PEOPLE) throw conflict(`A workbench holds at most ${MOST_PEOPLE} people. Reuse a name.`);
      const person = { ...fields, id: newId("person"), monthly_ceiling, revoked_at: null };
      checkPerson(person, all);
      await tx
        .insertInto("people")
        .values({ id: person.id, number: all.length, ...columnsOf(person) })
        .execute();
      return issueToken(tx, person.id);
    },

    async update(tx: Tx, id: string, changes: Partial<PersonFields>): Promise<StoredPerson> {
      const all = await lockPeople(tx);
      const before = await getPerson(tx, id);
      const { name = before.name, role = before.role } = changes;
      const { monthly_ceiling = role === "member" ? before.monthly_ceiling : null } = changes;
      if (id === FIRST_OWNER_ID && role !== "owner") throw invalid("The first owner is always an owner.");
      const person = { ...before, name, role, monthly_ceiling };
      checkPerson(person, all);
      await tx.updateTable("people").set(columnsOf(person)).where("id", "=", id).execute();
      if (role !== before.role) announceAccess(tx, id);
      announceNewTerms(tx, bus, id);
      return person;
    },
  };
}
