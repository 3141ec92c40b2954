import type { Selectable } from "kysely";
import { forbidden, invalid, notFound } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { addSpend, type Grant, NO_SPEND, type Spend } from "../../core/models/spend.ts";
import type { Budget } from "../../core/schemas.ts";
import type { Bus } from "../../queue/bus.ts";
import { afterCommit, type Db, type Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import type { Amount } from "./amount.ts";
import { announceRoom, spendOf } from "./ledger.ts";
import { roomWanted } from "./topics.ts";

type GrantRow = Selectable<Tables["grants"]>;

export interface GrantTree {
  rootId: string;
  /** The grant that was asked for, then those above it. */
  chain: GrantRow[];
  /** Whether what is charged to `grantId` counts against `grant`. */
  isUnder(grantId: string | null, grant: GrantRow): boolean;
}

export async function loadTree(db: Db, id: string): Promise<GrantTree> {
  const root = db.selectFrom("grants").select("root_id").where("id", "=", id);
  const rows = await db.selectFrom("grants").selectAll().where("root_id", "=", root).execute();
  const byId = new Map<string | null, GrantRow>(rows.map((row) => [row.id, row]));
  function chainOf(grantId: string | null): GrantRow[] {
    const row = byId.get(grantId);
    return row ? [row, ...chainOf(row.parent_id)] : [];
  }
  const chain = chainOf(id);
  if (!chain[0]) throw notFound("grant", id);
  return { rootId: chain[0].root_id, chain, isUnder: (grantId, grant) => chainOf(grantId).includes(grant) };
}

/** The grants of a tree's chain, each with all that has been spent under it. */
export async function withSpend(db: Db, tree: GrantTree): Promise<Array<{ grant: GrantRow; spent: Spend }>> {
  const rows = await db.selectFrom("spend").selectAll().where("root_id", "=", tree.rootId).execute();
  return tree.chain.map((grant) => ({
    grant,
    spent: rows
      .filter((row) => tree.isUnder(row.grant_id, grant))
      .map(spendOf)
      .reduce(addSpend, NO_SPEND),
  }));
}

/** A ceiling covers unconfirmed spend too. */
export const usedOf = (spent: Spend): Amount => ({
  usd: spent.priced_usd + spent.unconfirmed_usd,
  tokens: spent.tokens + spent.unconfirmed_tokens,
  calls: spent.calls + spent.unconfirmed_calls,
});

/** A model with no known price would slip past a ceiling in dollars, unless one in tokens holds it instead. */
export const coversUnpriced = ({ chain }: GrantTree): boolean =>
  chain.some((grant) => grant.tokens !== null) || chain.every((grant) => grant.usd === null);

/** Only the top grant is a person's word: an agent may make any grant inside its own. */
export const personLimitsCalls = ({ chain }: GrantTree): boolean => (chain.at(-1)?.calls ?? null) !== null;

export const noCallCeilingMessage = (app: string): string =>
  `An agent needs a budget with a ceiling in calls to use the app "${app}", because Whetstone can't see an app's bill. The user can set one in the budget dialog, or with --budget-calls.`;

export const unpricedMessage = (model: string): string =>
  `The price of ${model} is unknown, so a budget in dollars can't limit it. Add a token budget, or set its price in Settings.`;

export const ceilingColumns = ({ usd, tokens, calls }: Budget) => ({
  usd: usd ?? null,
  tokens: tokens ?? null,
  calls: calls ?? null,
});

export type Grants = ReturnType<typeof createGrants>;

export function createGrants(bus: Bus) {
  async function get(db: Db, id: string): Promise<Grant> {
    const [own] = await withSpend(db, await loadTree(db, id));
    if (!own) throw notFound("grant", id);
    const { parent_id, usd, tokens, calls } = own.grant;
    return { id, parent_id, usd, tokens, calls, spent: own.spent };
  }

  /** Replaces the ceiling. */
  async function setCeiling(tx: Tx, id: string, budget: Budget): Promise<void> {
    const row = await tx
      .updateTable("grants")
      .set(ceilingColumns(budget))
      .where("id", "=", id)
      .returning("root_id")
      .executeTakeFirst();
    if (!row) throw notFound("grant", id);
    announceRoom(tx, bus, row.root_id);
    // The new ceiling may be lower than what is reserved.
    afterCommit(tx, () => bus.publish(roomWanted, row.root_id));
  }

  return {
    get,
    setCeiling,

    /** What is unspent of this grant and of each above it. What is only reserved still counts as unspent. */
    async unspent(db: Db, id: string): Promise<Array<{ id: string; left: Amount }>> {
      return (await withSpend(db, await loadTree(db, id))).map(({ grant, spent }) => {
        const used = usedOf(spent);
        const left = (unit: keyof Amount): number => (grant[unit] ?? Number.POSITIVE_INFINITY) - used[unit];
        return { id: grant.id, left: { usd: left("usd"), tokens: left("tokens"), calls: left("calls") } };
      });
    },

    /** Returns the id. With a parent, both ceilings hold. */
    async create(tx: Tx, budget: Budget, parentId: string | null = null): Promise<string> {
      const id = newId("grant");
      const root_id = parentId === null ? id : (await loadTree(tx, parentId)).rootId;
      await tx
        .insertInto("grants")
        .values({ id, parent_id: parentId, root_id, ...ceilingColumns(budget) })
        .execute();
      return id;
    },

    /** Adds to the ceiling; one that the grant lacks is set to what it has used plus `more`. */
    async raise(tx: Tx, id: string, more: Budget): Promise<void> {
      await lockGrant(tx, id);
      const grant = await get(tx, id);
      const used = usedOf(grant.spent);
      const raised = (unit: keyof Amount) =>
        more[unit] === undefined ? (grant[unit] ?? undefined) : (grant[unit] ?? used[unit]) + more[unit];
      await setCeiling(tx, id, { usd: raised("usd"), tokens: raised("tokens"), calls: raised("calls") });
    },

    /** Makes `budget` what may be spent from now on, whatever was left. */
    async renew(tx: Tx, id: string, { usd, tokens, calls }: Budget): Promise<void> {
      await lockGrant(tx, id);
      const used = usedOf((await get(tx, id)).spent);
      await setCeiling(tx, id, {
        usd: usd && used.usd + usd,
        tokens: tokens && used.tokens + tokens,
        calls: calls && used.calls + calls,
      });
    },

    /** Throws a `UserError` if a dollar ceiling alone would have to bound a model with no known price. */
    async checkCovers(db: Db, id: string, models: Array<{ model: string; price: object | null }>): Promise<void> {
      const unpriced = models.find(({ price }) => price === null);
      if (unpriced && !coversUnpriced(await loadTree(db, id))) throw invalid(unpricedMessage(unpriced.model));
    },

    /** Throws a `UserError` unless an agent that spends under this grant may call an app. */
    async checkLimitsCalls(db: Db, id: string | null, app: string): Promise<void> {
      if (id === null || !personLimitsCalls(await loadTree(db, id))) throw forbidden(noCallCeilingMessage(app));
    },
  };
}

export async function lockGrant(tx: Tx, id: string): Promise<void> {
  await tx
    .updateTable("grants")
    .set((eb) => ({ usd: eb.ref("usd") }))
    .where("id", "=", id)
    .execute();
}
