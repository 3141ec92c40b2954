import { invalid } from "../../core/errors.ts";
import { clip, oneLine, plural } from "../../core/format.ts";
import { allOf, LARGEST_PAGE } from "../../core/paging.ts";
import { inputGist } from "../../core/workspace/template.ts";
import { withClient } from "../connect.ts";
import type { DataFlags } from "../flags.ts";
import { allTasks, getNamed, listOf } from "../names.ts";
import { plain, plainJson } from "../terminal.ts";

export interface WrongLabelFlags extends DataFlags {
  task?: string;
  eval?: string;
  json?: boolean;
}

export async function listWrongLabels(flags: WrongLabelFlags): Promise<void> {
  const { items, compared } = await withClient(
    flags,
    async (client) => {
      const tasks = await allTasks(client);
      const evals = [];
      for (const { id: task_id, name } of flags.task ? [getNamed("task", tasks, flags.task)] : tasks) {
        const own = await allOf((cursor) => client.call("list_evals", { task_id, cursor }));
        evals.push(...own.map((it) => ({ ...it, within: name })));
      }
      const [only, other] = flags.eval ? [getNamed("eval", evals, flags.eval)] : evals;
      if (!only || other) throw invalid(`Name an eval with --eval. The evals are: ${listOf(evals)}.`);
      let compared = 0;
      const items = await allOf(async (cursor) => {
        const page = await client.call("find_wrong_labels", { eval_id: only.id, cursor, limit: LARGEST_PAGE });
        compared = page.compared;
        return page;
      });
      return { items, compared };
    },
    { mustExist: true },
  );
  const briefly = (text: string): string => clip(oneLine(text), 80);
  const lines = items.map(
    ({ item_id, input, expected, answer }) =>
      `${item_id}  ${briefly(inputGist(input))}\n  label: ${briefly(expected)}\n  all answer: ${briefly(answer)}`,
  );
  const summary =
    compared === 0
      ? "No unconfirmed train or val item has results from two run configs. Run another first."
      : `${items.length} of ${plural(compared, "item")} may have a wrong label. The eval's "Wrong labels" tab confirms or corrects each.`;
  console.log(flags.json ? plainJson({ items, compared }) : plain([...lines, summary].join("\n")));
}
