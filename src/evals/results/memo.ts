import { LRUCache } from "lru-cache";
import type { Db } from "../../storage/store.ts";
import type { Services } from "../services.ts";
import { subjectOf, type View } from "./view.ts";

const KEPT = 50;

export type Memo<T> = (services: Services, db: Db, view: View, more: unknown, compute: () => Promise<T>) => Promise<T>;

/**
 * Keeps answers that take a pass over a view's items. A key holds the versions of the items and of the cells, so a
 * change by any process makes a new key, and nothing has to be invalidated. `more` is what else the answer depends on.
 */
export function createMemo<T>(): Memo<T> {
  const answers = new LRUCache<string, Promise<T>>({ max: KEPT });
  return async ({ workspace }, db, view, more, compute) => {
    const columns = view.columns.map(({ config, ...rest }) => [config.id, config.name, rest]);
    const { version } = await workspace.datasets.state(db, view.evaluation.task_id);
    const runs = await db
      .selectFrom("runs")
      .select(["run_config_id", "version"])
      .where("eval_config_id", "=", view.judge.id)
      .orderBy("run_config_id")
      .execute();
    const shown = runs.filter((run) => view.columns.some(({ config }) => config.id === run.run_config_id));
    const key = JSON.stringify([subjectOf(view), view.failures, columns, version, shown, more]);
    const answer = answers.get(key) ?? compute();
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
}
