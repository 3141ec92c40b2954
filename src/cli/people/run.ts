import type { Client, Schemas } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { formatCost } from "../../core/format.ts";
import { formatCeiling } from "../../core/models/format-spend.ts";
import type { Person } from "../../core/people/people.ts";
import type { Role } from "../../core/people/roles.ts";
import type { Budget } from "../../core/schemas.ts";
import { withClient } from "../connect.ts";
import { dataDirOf, findServer } from "../data-folder.ts";
import type { DataFlags } from "../flags.ts";
import { plain, plainJson, table } from "../terminal.ts";

export type PeopleAction = "list" | "add" | "update" | "link" | "revoke";

export interface PeopleFlags extends DataFlags {
  role?: Role;
  monthlyUsd?: number;
  monthlyTokens?: number;
  monthlyCalls?: number;
  json?: boolean;
}

export async function runPeople(action: PeopleAction, name: string | undefined, flags: PeopleFlags): Promise<void> {
  if (action !== "list" && !name) throw invalid(`Name the person: whetstone people ${action} NAME.`);
  const outcome = await withClient(flags, (client) => act(client, action, name ?? "", flags));
  if (flags.json) return console.log(plainJson(outcome));
  const lines = [describe("items" in outcome ? outcome.items : [outcome])];
  if ("token" in outcome) {
    const server = (await findServer(dataDirOf(flags)))?.url ?? "http://SERVER";
    lines.push(`Link:  ${server}${outcome.link}\nToken: ${outcome.token}\nCopy them now: they can't be shown again.`);
  }
  console.log(plain(lines.join("\n\n")));
}

type Answer = { items: Person[] } | Person | Schemas["PersonWithToken"];

async function act(client: Client, action: PeopleAction, name: string, flags: PeopleFlags): Promise<Answer> {
  const { role } = flags;
  if (action === "add") {
    if (!role) throw invalid("Give a --role: rater, member or owner.");
    return client.call("add_person", { name, role, monthly_ceiling: ceilingOf(flags, null) });
  }
  const { items } = await client.call("list_people", {});
  if (action === "list") return { items };
  const person = items.find((it) => it.id === name || it.name.toLowerCase() === name.trim().toLowerCase());
  if (!person) throw invalid(`Nobody is named "${name}". The people are: ${items.map((it) => it.name).join(", ")}.`);
  const { id, monthly_ceiling } = person;
  if (action === "update")
    return client.call("update_person", { id, role, monthly_ceiling: ceilingOf(flags, monthly_ceiling) });
  return action === "link" ? client.call("renew_person_token", { id }) : client.call("revoke_person", { id });
}

/** Undefined where no flag changes it. */
function ceilingOf(
  { monthlyUsd, monthlyTokens, monthlyCalls }: PeopleFlags,
  now: Budget | null,
): Budget | null | undefined {
  if ((monthlyUsd ?? monthlyTokens ?? monthlyCalls) === undefined) return undefined;
  const [usd, tokens, calls] = [monthlyUsd ?? now?.usd, monthlyTokens ?? now?.tokens, monthlyCalls ?? now?.calls];
  return usd || tokens || calls
    ? { usd: usd || undefined, tokens: tokens || undefined, calls: calls || undefined }
    : null;
}

const describe = (people: Person[]): string =>
  table(
    ["Name", "Role", "This month", "Monthly ceiling"],
    people.map(({ name, role, revoked_at, spent_this_month: spent, monthly_ceiling: ceiling }) => [
      name,
      revoked_at === null ? role : "revoked",
      spent ? formatCost(spent.usd) : "–",
      ceiling ? formatCeiling(ceiling) : "–",
    ]),
  );
