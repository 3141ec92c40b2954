import { z } from "zod";
import { invalid, UserError } from "../../core/errors.ts";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Name } from "../../core/schemas.ts";
import { LabelledPrompt, LabelMove, LabelName } from "../../core/workspace/labels.ts";
import { promptIdsOf } from "../../core/workspace/run-configs.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { Workspace } from "../index.ts";

const label = LabelName.describe("The label, such as production.");
const task_id = Id.describe("The task.");
const note = z.string().trim().max(2000).optional().describe("Why, for the history.");

export function labelOperations({ labels, prompts, runConfigs, tasks }: Workspace): Operations {
  async function promptsAt(db: Db, { task_id, run_config_id, moved_at }: LabelMove): Promise<LabelledPrompt[]> {
    if (run_config_id === null) return [];
    const { name: task_name } = await tasks.get(db, task_id);
    const config = await runConfigs.get(db, run_config_id);
    const versions = await Promise.all(promptIdsOf(config).map((id) => prompts.get(db, id)));
    const shared = { model: config.model, task_id, task_name, run_config_id, moved_at };
    return versions.map(({ id: prompt_id, app_prompt: name = task_name, system, template }) => ({
      name,
      text: template ?? system ?? "",
      system,
      template,
      prompt_id,
      ...shared,
    }));
  }

  return {
    list_labels: defineOperation({
      route: "GET /api/labels",
      summary:
        "List a task's labels, such as production, with the run config that each is on. Only a person moves one.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ task_id, ...paging }),
      output: pageOf(LabelMove),
      async run({ task_id, ...page }, { db }) {
        await tasks.get(db, task_id);
        return pageFrom(await labels.current(db, { task_id }), page);
      },
    }),

    list_label_moves: defineOperation({
      route: "GET /api/label_moves",
      summary: "List every move of a task's labels, newest first.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ task_id, label: label.optional().describe("Only this label's moves."), ...paging }),
      output: pageOf(LabelMove),
      async run({ task_id, label, ...page }, { db }) {
        await tasks.get(db, task_id);
        return pageFrom(await labels.history(db, { task_id, label }), page);
      },
    }),

    get_label_prompts: defineOperation({
      route: "GET /api/labels/{label}/prompts",
      summary: "Get the prompts of the run configs that have a label. An application fetches its prompts with this.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ label, task: Name.optional().describe("Only in the task with this name or id.") }),
      output: z.object({ items: z.array(LabelledPrompt).describe("The prompts, those of the latest move first.") }),
      async run({ label, task }, { db }) {
        const all = await Promise.all((await labels.current(db, { label })).map((move) => promptsAt(db, move)));
        const items = all.flat().filter((it) => task === undefined || task === it.task_id || task === it.task_name);
        if (items.length > 0) return { items };
        const where = task === undefined ? "" : ` of the task "${task}"`;
        throw new UserError("not_found", `No run config${where} has the label ${label}. Set it on the Labels page.`);
      },
    }),

    move_label: defineOperation({
      route: "PUT /api/labels/{label}",
      summary: "Put a label on a run config, and take it off any other of its task. Applications then get its prompts.",
      role: "member",
      agent: "deny",
      effect: "write",
      input: z.object({
        label,
        run_config_id: Id.describe("The run config."),
        from: Id.nullable().optional().describe("Refuse unless the label is on this run config now. Null is on none."),
        note,
      }),
      output: LabelMove,
      async run(move, { tx, caller }) {
        const config = await runConfigs.get(tx, move.run_config_id);
        if (promptIdsOf(config).length === 0) throw invalid(`"${config.name}" has no prompt for a label to give out.`);
        const moved = await labels.move(tx, { ...move, task_id: config.task_id }, caller);
        if (!moved) throw new Error("The label's move was not stored");
        return moved;
      },
    }),

    remove_label: defineOperation({
      route: "DELETE /api/labels/{label}",
      summary: "Take a label off a task's run config. Its history is kept.",
      role: "member",
      agent: "deny",
      effect: "write",
      input: z.object({ label, task_id, note }),
      output: LabelMove,
      async run(move, { tx, caller }) {
        const moved = await labels.move(tx, { ...move, run_config_id: null }, caller);
        if (!moved) throw new UserError("not_found", `This task has never had the label ${move.label}.`);
        return moved;
      },
    }),
  };
}
