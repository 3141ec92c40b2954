import { z } from "zod";
import { Id } from "../core/ids.ts";
import { pageOf } from "../core/paging.ts";
import { FIRST_OWNER_ID, Person } from "../core/people/people.ts";
import { Budget, Name } from "../core/schemas.ts";
import { spentInMonth } from "../models/index.ts";
import { type Caller, personIdOf } from "../operations/caller.ts";
import { defineOperation, type Operations } from "../operations/define.ts";
import type { Platform } from "../platform/platform.ts";
import type { Db } from "../storage/store.ts";
import { createPeople, getPerson, listPeople, type StoredPerson } from "./people.ts";

const ById = z.object({ id: Id.describe("The person's id.") });

const PersonFields = z.object({
  name: Name.describe("Their name, which is shown on what they make."),
  role: Person.shape.role,
  monthly_ceiling: Budget.nullish().describe("For a member: the most to spend in a calendar month; null for no limit."),
});

const PersonWithToken = Person.extend({
  token: z.string().describe("Their token. Only its hash is stored, so it is never shown again."),
  link: z.string().describe("The path on this server that signs a browser in with it."),
}).meta({ id: "PersonWithToken" });

export function peopleOperations(platform: Platform): Operations {
  const people = createPeople(platform);

  async function shownTo(caller: Caller, db: Db, person: StoredPerson): Promise<Person> {
    const seesSpend = caller.rights.role === "owner" || personIdOf(caller) === person.id;
    if (!seesSpend || person.id === FIRST_OWNER_ID) return { ...person, monthly_ceiling: null, spent_this_month: null };
    return { ...person, spent_this_month: await spentInMonth(db, person.id, platform.clock.now()) };
  }

  const withLink = async (caller: Caller, db: Db, { token, ...person }: StoredPerson & { token: string }) => ({
    ...(await shownTo(caller, db, person)),
    token,
    link: `/?token=${token}`,
  });

  return {
    get_me: defineOperation({
      route: "GET /api/me",
      summary: "Get the person whose token this is.",
      role: "rater",
      agent: "deny",
      effect: "read",
      input: z.object({}),
      output: Person,
      run: async (_input, { db, caller }) => shownTo(caller, db, await getPerson(db, personIdOf(caller))),
    }),

    list_people: defineOperation({
      route: "GET /api/people",
      summary: "List the people of this workbench, the first owner and revoked ones included.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({}),
      output: pageOf(Person),
      async run(_input, { db, caller }) {
        const items: Person[] = [];
        for (const person of await listPeople(db)) items.push(await shownTo(caller, db, person));
        return { items, next_cursor: null };
      },
    }),

    add_person: defineOperation({
      route: "POST /api/people",
      summary: "Add a person. The answer holds their token, once.",
      role: "owner",
      agent: "deny",
      effect: "write",
      status: 201,
      input: PersonFields,
      output: PersonWithToken,
      run: async (fields, { tx, caller }) => withLink(caller, tx, await people.add(tx, fields)),
    }),

    update_person: defineOperation({
      route: "PATCH /api/people/{id}",
      summary: "Change a person's name, role or monthly ceiling. It holds at once, for their agents and jobs too.",
      role: "owner",
      agent: "deny",
      effect: "write",
      input: ById.extend(PersonFields.partial().shape),
      output: Person,
      run: async ({ id, ...changes }, { tx, caller }) => shownTo(caller, tx, await people.update(tx, id, changes)),
    }),

    renew_person_token: defineOperation({
      route: "POST /api/people/{id}/token",
      summary: "Give a person a new token in place of their old one. A revoked person gets their access back.",
      role: "owner",
      agent: "deny",
      effect: "write",
      input: ById,
      output: PersonWithToken,
      run: async ({ id }, { tx, caller }) => withLink(caller, tx, await people.issueToken(tx, id)),
    }),

    revoke_person: defineOperation({
      route: "DELETE /api/people/{id}",
      summary: "End a person's access at once, with their open streams and their spending. What they made stays.",
      role: "owner",
      agent: "deny",
      effect: "write",
      input: ById,
      output: Person,
      run: async ({ id }, { tx, caller }) => shownTo(caller, tx, await people.revoke(tx, id)),
    }),
  };
}
