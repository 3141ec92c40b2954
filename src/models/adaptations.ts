import { ADAPTATION_TITLES, type Adaptation, type AdaptationName } from "../core/models/adaptations.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";

/** By the server's address. */
export type SavedAdaptations = Map<string, Adaptation[]>;

const isKnown = (name: string): name is AdaptationName => name in ADAPTATION_TITLES;

export async function readAdaptations(db: Db): Promise<SavedAdaptations> {
  const rows = await db.selectFrom("server_adaptations").selectAll().orderBy("model").orderBy("name").execute();
  const saved: SavedAdaptations = new Map();
  for (const { address, model, name } of rows) {
    if (!isKnown(name)) continue;
    saved.set(fromJson(address), [...(saved.get(fromJson(address)) ?? []), { name, model: fromJson(model) }]);
  }
  return saved;
}

export async function addAdaptations(tx: Tx, address: string, adaptations: Adaptation[]): Promise<void> {
  if (adaptations.length === 0) return;
  await tx
    .insertInto("server_adaptations")
    .values(adaptations.map(({ name, model }) => ({ address: toJson(address), model: toJson(model), name })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function deleteAdaptations(tx: Tx, address: string): Promise<void> {
  await tx.deleteFrom("server_adaptations").where("address", "=", toJson(address)).execute();
}

export const adaptationsFor = (saved: SavedAdaptations, address: string | null, modelName: string): AdaptationName[] =>
  (saved.get(address ?? "") ?? []).filter(({ model }) => model === null || model === modelName).map(({ name }) => name);
