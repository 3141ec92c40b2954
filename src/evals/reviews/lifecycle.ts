import { chunksOf } from "../../core/chunks.ts";
import { conflict, invalid } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import { newId } from "../../core/ids.ts";
import type { ReviewQueue, ReviewSubject } from "../../core/reviews/queues.ts";
import { MOST_REVIEWED } from "../../core/reviews/sizes.ts";
import { authorOf, type Caller } from "../../operations/caller.ts";
import { includesTest, seesTest } from "../../operations/seal.ts";
import { listPeople } from "../../people/people.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { lockTask } from "../../workspace/tasks.ts";
import { nextPosition } from "../catalog.ts";
import type { Services } from "../services.ts";
import { queuesOn } from "./annotate.ts";
import type { Draw } from "./draw.ts";
import { drawnEntries, nextLook, type QueueRow, toQueue, updateQueue } from "./queues.ts";

/** Tells a conversation that the queue which it asked for is done, in the transaction that makes it so. */
export type ReviewListener = (tx: Tx, conversationId: string, queue: ReviewQueue) => Promise<void>;

export interface ReviewServices extends Services {
  reviewDone: ReviewListener;
}

export interface Staffing {
  rater_ids: string[] | null;
  raters_per_item: number;
}

/** Returns the names of those who may rate. */
export async function checkStaffing(db: Db, { rater_ids, raters_per_item }: Staffing): Promise<string[]> {
  const active = (await listPeople(db)).filter(({ revoked_at }) => revoked_at === null);
  const unknown = rater_ids?.find((id) => !active.some((person) => person.id === id));
  if (unknown) throw invalid(`Nobody with access has the id "${unknown}". Choose raters from list_people.`);
  const names = active.filter(({ id }) => rater_ids?.includes(id) ?? true).map(({ name }) => name);
  if (names.length >= raters_per_item) return names;
  throw invalid(
    `Each item is to have ${plural(raters_per_item, "rater")}, and only ${names.length} may rate. Add people, or ask for fewer.`,
  );
}

export async function refuseDuplicate(db: Db, caller: Caller, subject: ReviewSubject): Promise<void> {
  const sides = ({ run_configs }: ReviewSubject): string => JSON.stringify(run_configs);
  const open = (await queuesOn(db, caller, subject)).find(
    (it) => it.status === "open" && sides(it.subject) === sides(subject),
  );
  if (open)
    throw conflict(`The review queue ${open.id} is checking these results already. Rate that one, or finish it.`);
}

export async function createQueue(
  { platform, catalog }: Services,
  tx: Tx,
  caller: Caller,
  { subject, draw, size, ...staffing }: Staffing & { subject: ReviewSubject; draw: Draw; size: number },
): Promise<QueueRow> {
  const { task_id, eval_config_id } = subject;
  await lockTask(tx, task_id);
  await catalog.getEvalConfig(tx, eval_config_id);
  await refuseDuplicate(tx, caller, subject);
  const [author, look] = [authorOf(caller), await nextLook(tx, subject)];
  const queue = await tx
    .insertInto("review_queues")
    .values((eb) => ({
      ...{ id: newId("review"), task_id, eval_config_id, look, rounds: 1 },
      position: eb.selectFrom("review_queues").select(nextPosition).where("task_id", "=", task_id),
      sealed: Number(seesTest(caller) && includesTest(subject.split)),
      subject: toJson(subject),
      status: "open" as const,
      size: Math.min(size, subject.population),
      rater_ids: toJson(staffing.rater_ids),
      raters_per_item: staffing.raters_per_item,
      result: toJson<ReviewQueue["result"]>(null),
      author: toJson(author),
      conversation_id: author.conversation_id,
      created_at: platform.clock.now(),
    }))
    .returningAll()
    .executeTakeFirstOrThrow();
  await tx
    .insertInto("review_populations")
    .values({ queue_id: queue.id, items: toJson(draw.judged) })
    .execute();
  const entries = draw.entries.map(({ item, outputs, swapped }, index) => ({
    queue_id: queue.id,
    number: index + 1,
    item_id: item.id,
    item_revision: item.revision,
    outputs: toJson(outputs),
    swapped: Number(swapped),
    state: "open" as const,
  }));
  for (const chunk of chunksOf(entries)) await tx.insertInto("review_entries").values(chunk).execute();
  return queue;
}

/** The size that an extension leads to. Throws where it would give raters nothing to do. */
export async function extendedSize(db: Db, queue: QueueRow, more: number): Promise<number> {
  if (queue.status === "open") throw conflict("This queue is still being rated. Extend it once it is done.");
  const most = Math.min(MOST_REVIEWED, fromJson(queue.subject).population);
  const size = Math.min(most, queue.size + more);
  if (size > queue.size || (await toQueue(db, queue)).rated < size) return size;
  throw invalid(
    size === most
      ? `All ${most} items that this queue can hold are rated.`
      : "Every drawn item is rated. Ask for at least 1 more.",
  );
}

/** Draws more items, and opens the skipped ones again. */
export async function extendQueue(tx: Tx, caller: Caller, queue: QueueRow, more: number): Promise<QueueRow> {
  const size = await extendedSize(tx, queue, more);
  const { id } = queue;
  await tx.deleteFrom("review_answers").where("queue_id", "=", id).where("state", "=", "skipped").execute();
  await tx
    .updateTable("review_entries")
    .set({ state: "open" })
    .where("queue_id", "=", id)
    .where("state", "=", "skipped")
    .execute();
  return updateQueue(tx, id, {
    size,
    status: "open",
    rounds: queue.rounds + 1,
    look: await nextLook(tx, fromJson(queue.subject)),
    conversation_id: authorOf(caller).conversation_id ?? queue.conversation_id,
  });
}

/** Works out the result from the ratings so far, and fixes it. */
export async function finishQueue({ reviewDone }: ReviewServices, tx: Tx, queue: QueueRow): Promise<QueueRow> {
  const { id, size, look, conversation_id } = queue;
  const subject = fromJson(queue.subject);
  const { items } = await tx
    .selectFrom("review_populations")
    .select("items")
    .where("queue_id", "=", id)
    .executeTakeFirstOrThrow();
  const answers = await tx
    .selectFrom("review_answers")
    .select(["number", "ratings"])
    .where("queue_id", "=", id)
    .where("state", "=", "rated")
    .execute();
  const drawn: number[][][] = Array.from({ length: size }, () => []);
  for (const { number, ratings } of answers) drawn[number - 1]?.push(fromJson(ratings));
  const { resultOf } = await loadStatistics();
  const result = resultOf(subject, { queue_id: id, look, population: fromJson(items), drawn });
  const done = await updateQueue(tx, id, { status: "done", result: toJson<ReviewQueue["result"]>(result) });
  if (conversation_id !== null) await reviewDone(tx, conversation_id, await toQueue(tx, done));
  return done;
}

export async function finishIfRated(services: ReviewServices, tx: Tx, queue: QueueRow): Promise<void> {
  const open = await drawnEntries(tx, queue).select("number").where("state", "=", "open").limit(1).executeTakeFirst();
  if (!open) await finishQueue(services, tx, queue);
}

/** Call it before a transaction that may finish a queue, so that the transaction doesn't wait for the disk. */
export const loadStatistics = () => import("./result.ts");
