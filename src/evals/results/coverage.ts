import type { Coverage } from "../../core/evals/coverage.ts";
import { Split } from "../../core/schemas.ts";
import type { Db } from "../../storage/store.ts";
import type { Services } from "../services.ts";
import { runOf } from "./cells.ts";
import { type Address, viewOf } from "./view.ts";

/** Where there are results to read. It stops at the first cell of each split, so a page can wait for it. */
export async function coverage(services: Services, db: Db, address: Address): Promise<Coverage> {
  const { judge, columns } = await viewOf(services, db, address, []);
  const run_configs: Coverage["run_configs"] = [];
  for (const { config } of columns) {
    const splits: Split[] = [];
    for (const split of Split.options) {
      const cell = await db
        .selectFrom("cells")
        .select("cells.item_id")
        .where("cells.run_id", "=", runOf(db, judge.id, config.id))
        .where((eb) =>
          eb(eb.selectFrom("items").select("split").whereRef("items.id", "=", "cells.item_id"), "=", split),
        )
        .limit(1)
        .executeTakeFirst();
      if (cell) splits.push(split);
    }
    if (splits.length > 0) run_configs.push({ id: config.id, name: config.name, splits });
  }
  return { eval_config_id: judge.id, run_configs };
}
