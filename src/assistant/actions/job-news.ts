import type { Control } from "../../core/conversation/control.ts";
import type { EventBody } from "../../core/conversation/events.ts";
import { UserError } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import { newId } from "../../core/ids.ts";
import { hasEnded, type Job, jobTitle } from "../../core/jobs/job.ts";
import { AGENT_VIEWER } from "../../operations/caller.ts";
import { afterCommit, type Tx } from "../../storage/store.ts";
import type { Locked } from "../log/log.ts";
import { controlOf } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { askForBudget } from "./ceiling.ts";
import { idsOf, resultOfJob } from "./job-results.ts";

const AT_CEILING =
  "It paused at the budget's ceiling. It goes on by itself only if the user accepts the request for more.";
const ON_PURPOSE = "It was stopped on purpose. Unless you did that, don't resume or repeat it until the user asks.";

/** A job's own message says how to go on, which a model in auto mode would do at once, against the user's wish. */
export const adviceOn = ({ status, pause_reason, message }: Job): string | null =>
  status === "cancelled" || pause_reason === "user" ? ON_PURPOSE : message;

/** Tells a job's conversation that it has ended or paused, in the transaction that makes it so. */
export async function jobHalted(services: Services, tx: Tx, job: Job, shortGrantId: string | null): Promise<void> {
  wakeWaiters(services, tx, job.id);
  const reader = await livingHeir(services, tx, job.charged_to.conversation_id ?? job.started_by.conversation_id);
  if (!reader) return;
  const atCeiling = shortGrantId !== null && shortGrantId === reader.control.grant_id;
  const { id, status, progress, message, cause } = job;
  const title = jobTitle(job);
  const content = [
    !job.figures_withheld && `${progress.success} of ${progress.total} done, with ${plural(progress.error, "error")}.`,
    atCeiling ? AT_CEILING : adviceOn(job),
    cause,
  ];
  await reader.append({
    type: "message_queued",
    message: {
      kind: "job",
      id: newId("msg"),
      content: content.filter(Boolean).join(" "),
      job: { id, title, status, ...idsOf(job) },
    },
  });
  await resumeAfterStop(reader);
  if (atCeiling) await askForBudget(services, reader, `The job ${title} has paused. ${cause ?? message ?? ""}`.trim());
}

/** Adds each job's result to its notice. That takes a pass over its items, so it is left until the notice is delivered. */
export async function completeNotices(
  services: Services,
  { inbox }: Control,
  signal: AbortSignal,
): Promise<EventBody[]> {
  const events: EventBody[] = [];
  for (const notice of inbox.filter((message) => message.kind === "job")) {
    const job = await services.jobs
      .get(services.platform.store.db, notice.job.id, AGENT_VIEWER)
      .catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
      });
    const result = job?.status === notice.job.status && (await resultOfJob(services.dispatcher(), job, signal));
    if (result)
      events.push({ type: "message_edited", message_id: notice.id, content: `${notice.content} ${result.sentence}` });
  }
  return events;
}

/** Stop turns auto mode off. If the user has turned it on again, a job's ending or a report wakes the assistant again. */
export async function resumeAfterStop(conversation: Locked): Promise<void> {
  const { auto, halted, inbox } = conversation.control;
  const hasNews = inbox.some(
    (it) => it.kind === "report" || it.kind === "review" || (it.kind === "job" && hasEnded(it.job.status)),
  );
  if (auto && halted === "stopped" && hasNews) await conversation.append({ type: "turn_resumed" });
}

/** A job can outlive the sub-agent that started it. */
export async function livingHeir(services: Services, tx: Tx, id: string | null): Promise<Locked | undefined> {
  const conversation = id === null ? undefined : await services.log.tryLock(tx, id);
  const { ended, lineage } = conversation?.control ?? {};
  return ended && lineage ? livingHeir(services, tx, lineage.parent_id) : conversation;
}

/** Any conversation may wait for a job. The look comes after the commit, so that one that parks meanwhile is seen. */
function wakeWaiters({ platform: { store, queue, log } }: Services, tx: Tx, jobId: string): void {
  async function wake(): Promise<void> {
    const parked = store.db.selectFrom("conversations").select(["id", "control"]).where("state", "=", "waiting");
    for (const row of await parked.execute()) {
      if (controlOf(row).open_calls[0]?.wait?.ids.includes(jobId)) queue.enqueue("conversation", row.id);
    }
  }
  afterCommit(tx, () => wake().catch((error: unknown) => log.warn({ err: error }, "Could not wake a job's waiters")));
}
