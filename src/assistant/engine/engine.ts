import type { Control } from "../../core/conversation/control.ts";
import { type Action, nextAction, timeLeft } from "../../core/conversation/next-action.ts";
import type { Consumer } from "../../queue/queue.ts";
import { endSubagent, giveUp } from "../actions/endings.ts";
import { deliver } from "../actions/inbox.ts";
import { completeNotices } from "../actions/job-news.ts";
import { remindersFor } from "../context/reminders.ts";
import { controlOf, findRow } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { runCall } from "./calls.ts";
import { compact } from "./compaction.ts";
import { type Hold, Superseded, takeHold } from "./hold.ts";
import { callModel } from "./round.ts";
import { createStep, type Step } from "./step.ts";
import { checkWait } from "./waits.ts";

type Work = (step: Step) => Promise<void>;

/**
 * The one engine, for manual, auto and sub-agent conversations. It does what `nextAction` says until nothing is due, and
 * keeps nothing between steps. So recovery after a crash is this same loop.
 */
export function createEngine(services: Services): Consumer {
  const { platform, models } = services;
  const { store, queue, clock } = platform;

  /** Nothing is returned for a conversation that rests or waits. One with a deadline is enqueued for then. */
  async function workFor(id: string, control: Control, action: Action): Promise<Work | undefined> {
    const wakeAt = (time: number | null): undefined =>
      time === null ? undefined : void queue.enqueue("conversation", id, { delayMs: Math.max(1, time - clock.now()) });
    switch (action.type) {
      case "rest":
        return undefined;
      case "sleep":
        return wakeAt(action.until);
      case "check_wait": {
        const finish = await checkWait(services, control, action.call, action.wait);
        return finish ?? wakeAt(action.wait.until);
      }
      case "run_call":
        return (step) => runCall(services, step, action.call);
      case "deliver":
        return async (step) => {
          const edits = await completeNotices(services, control, step.signal);
          await step.begin(async (conversation) => {
            await conversation.append(...edits);
            await deliver(conversation);
            await conversation.append(...(await remindersFor(services, conversation)));
          });
        };
      case "compact":
        return (step) => compact(services, step);
      case "call_model":
        return (step) => callModel(services, step);
      case "give_up":
        return (step) => step.begin((it) => giveUp(services, it, action.failure, action.message));
      case "report":
        return (step) => step.begin((it) => endSubagent(services, it, "completed", null));
    }
  }

  async function look(id: string) {
    const row = await findRow(store.db, id);
    if (!row) return undefined;
    const control = controlOf(row);
    const settings = await models.settings();
    return { row, control, settings, work: await workFor(id, control, nextAction(control, settings, clock.now())) };
  }

  async function runStep(
    hold: Hold,
    work: Work,
    basis: Pick<Step, "personId" | "control" | "settings">,
    shutdown: AbortSignal,
  ) {
    const over = new AbortController();
    const abort = (): void => over.abort(new Superseded());
    for (const signal of [hold.lost, shutdown]) signal.addEventListener("abort", abort, { signal: over.signal });
    if (hold.lost.aborted) abort();
    const left = timeLeft(basis.control, basis.settings, clock.now());
    if (left > 0 && Number.isFinite(left)) clock.sleep(left, over.signal).then(abort, () => {});
    try {
      await work(createStep(store, hold, { ...basis, signal: over.signal }));
    } catch (error) {
      if (!(error instanceof Superseded) && !over.signal.aborted) throw error;
    } finally {
      abort();
    }
  }

  return {
    async handle(id, shutdown) {
      const first = await look(id);
      if (!first || (!first.work && first.row.lease === "free")) return;
      const hold = await takeHold(services, id);
      if (!hold) return;
      try {
        while (true) {
          const next = await look(id);
          if (next?.row.epoch !== hold.epoch) return;
          if (!next.work || shutdown.aborted) return await hold.release(next.work ? "handed_back" : "free");
          const { row, control, settings } = next;
          await runStep(hold, next.work, { personId: row.person_id, control, settings }, shutdown);
        }
      } finally {
        hold.close();
      }
    },

    async due() {
      const ids = store.db.selectFrom("conversations").select("id");
      const working = ids.where("state", "in", ["running", "waiting"]);
      const rows = await working.union(ids.where("lease", "in", ["held", "handed_back"])).execute();
      return rows.map(({ id }) => id);
    },
  };
}
