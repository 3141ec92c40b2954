/** A queue from a rater's side. Nothing that leaves here names a run config, or holds a verdict or another's rating. */

import { conflict, forbidden, invalid } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import { type Assignment, type ReviewEntry, scaleToAsk, scoreToAsk } from "../../core/reviews/queues.ts";
import { judgedText, LoggedParts, passageText, toolStepsOf } from "../../core/workspace/outputs.ts";
import { raterIdOf } from "../../core/workspace/ratings.ts";
import { type Caller, personIdOf, SYSTEM } from "../../operations/caller.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import type { StoredItem } from "../../workspace/index.ts";
import { withScore } from "../ratings/values.ts";
import { outputOf } from "../results/cells.ts";
import type { Services } from "../services.ts";
import { finishIfRated, type ReviewServices } from "./lifecycle.ts";
import { drawnEntries, type QueueRow } from "./queues.ts";

type EntryRow = Tables["review_entries"];
type AnswerRow = Tables["review_answers"];

/** For so long, an entry that one rater has on screen goes to another only if no other is left. */
const CLAIM_MS = 10 * 60_000;

export const isAssigned = (queue: QueueRow, caller: Caller): boolean =>
  fromJson(queue.rater_ids)?.includes(personIdOf(caller)) ?? true;

export function requireAssigned(queue: QueueRow, caller: Caller): QueueRow {
  if (isAssigned(queue, caller)) return queue;
  throw forbidden("You are not one of this queue's raters. Ask whoever made it to add you.");
}

const answersIn = (db: Db, queue: QueueRow) =>
  db.selectFrom("review_answers").selectAll().where("queue_id", "=", queue.id);

/** The entries that a rater could take, in the order in which they are offered. */
async function offeredTo(db: Db, queue: QueueRow, raterId: string, now: number): Promise<number[]> {
  if (queue.status === "done") return [];
  const entries = await drawnEntries(db, queue)
    .select("number")
    .where("state", "=", "open")
    .orderBy("number")
    .execute();
  const own = new Map<number, AnswerRow["state"]>();
  const takers = new Map<number, number>();
  for (const { number, rater_id, state, updated_at } of await answersIn(db, queue).execute()) {
    if (rater_id === raterId) own.set(number, state);
    else if (state !== "claimed" || updated_at > now - CLAIM_MS) takers.set(number, (takers.get(number) ?? 0) + 1);
  }
  const rank = (number: number): number =>
    own.has(number) ? 0 : (takers.get(number) ?? 0) < queue.raters_per_item ? 1 : 2;
  return entries
    .map(({ number }) => number)
    .filter((number) => (own.get(number) ?? "claimed") === "claimed")
    .sort((a, b) => rank(a) - rank(b));
}

export async function assignmentOf(
  { workspace, platform }: Services,
  db: Db,
  queue: QueueRow,
  caller: Caller,
): Promise<Assignment> {
  const { score, guidance } = fromJson(queue.subject);
  const { name, instruction } = await workspace.tasks.get(db, queue.task_id);
  const offered = await offeredTo(db, queue, personIdOf(caller), platform.clock.now());
  return {
    id: queue.id,
    task_name: name,
    instruction,
    question: score.name,
    scale: scaleToAsk(score),
    guidance,
    size: queue.size,
    left: offered.length,
  };
}

type ShownOutput = Omit<ReviewEntry["outputs"][number], "value" | "note">;

interface OpenedEntry {
  item: StoredItem;
  /** The text of each run config's output. */
  texts: string[];
  /** The distinct ones, in the order in which they are shown. */
  shown: ShownOutput[];
}

/** Undefined where the item has been edited or deleted since the draw. */
async function openEntry(
  { workspace }: Services,
  db: Db,
  queue: QueueRow,
  number: number,
): Promise<OpenedEntry | undefined> {
  const entry = await drawnEntries(db, queue).selectAll().where("number", "=", number).executeTakeFirstOrThrow();
  const [item] = await workspace.items.getMany(db, [entry.item_id], SYSTEM);
  if (item?.revision !== entry.item_revision) return undefined;
  const outputs: ShownOutput[] = [];
  for (const [side, { id }] of fromJson(queue.subject).run_configs.entries()) {
    const key = fromJson(entry.outputs)[side];
    const config = await workspace.runConfigs.get(db, id);
    const output = key && (await outputOf(db, { ...key, preview: toJson("") }, item, { config }));
    if (!output) return undefined;
    const logged = key.output_key === null && !config.output_column ? LoggedParts.parse(item.metadata) : {};
    const { context = logged.logged_context ?? [], tool_calls = logged.logged_tool_calls } = output;
    const calls = toolStepsOf({ ...output, tool_calls }).map(
      (call) => `${call.name}(${call.arguments})${call.result === null ? "" : ` gave ${call.result}`}`,
    );
    outputs.push({ text: judgedText(output), context: context.map(passageText), tool_calls: calls });
  }
  const texts = outputs.map(({ text }) => text);
  const ordered = entry.swapped ? outputs.toReversed() : outputs;
  return { item, texts, shown: ordered.slice(0, new Set(texts).size) };
}

const setEntryState = (tx: Tx, queue: QueueRow, number: number, state: EntryRow["state"]) =>
  tx
    .updateTable("review_entries")
    .set({ state })
    .where("queue_id", "=", queue.id)
    .where("number", "=", number)
    .execute();

const saveAnswer = (tx: Tx, answer: AnswerRow) =>
  tx
    .insertInto("review_answers")
    .values(answer)
    .onConflict((on) => on.columns(["queue_id", "number", "rater_id"]).doUpdateSet(answer))
    .execute();

/** Hands a rater their next entry. Asking again before answering gives the same one. */
export async function claimNext(
  services: ReviewServices,
  tx: Tx,
  queue: QueueRow,
  caller: Caller,
): Promise<ReviewEntry | null> {
  const [rater_id, now] = [personIdOf(caller), services.platform.clock.now()];
  for (const number of await offeredTo(tx, queue, rater_id, now)) {
    const opened = await openEntry(services, tx, queue, number);
    if (opened) {
      const claim = { state: "claimed", ratings: toJson<number[]>([]), round: queue.rounds, updated_at: now } as const;
      await saveAnswer(tx, { queue_id: queue.id, number, rater_id, ...claim });
      const { input, expected } = opened.item;
      return { number, input, expected, outputs: opened.shown.map((output) => ({ ...output, value: null, note: "" })) };
    }
    await setEntryState(tx, queue, number, "skipped");
    await finishIfRated(services, tx, queue);
  }
  return null;
}

/** An entry that was handed to this rater. They can't open any other. */
async function ownEntry(
  services: Services,
  db: Db,
  queue: QueueRow,
  number: number,
  caller: Caller,
): Promise<OpenedEntry & { answer: AnswerRow }> {
  const answer = await answersIn(db, queue)
    .where("number", "=", number)
    .where("rater_id", "=", personIdOf(caller))
    .executeTakeFirst();
  if (!answer) throw forbidden(`Item ${number} of this queue has not been handed to you. Take the next one.`);
  const opened = await openEntry(services, db, queue, number);
  if (!opened) throw conflict("This item has been edited or deleted since it was drawn. Go on to the next one.");
  return { ...opened, answer };
}

export async function revisit(
  services: Services,
  db: Db,
  queue: QueueRow,
  number: number,
  caller: Caller,
): Promise<ReviewEntry> {
  const { item, texts, shown, answer } = await ownEntry(services, db, queue, number, caller);
  const given = fromJson(answer.ratings);
  const own = (await services.workspace.ratings.ofItems(db, [item])).filter(
    (rating) => raterIdOf(rating) === answer.rater_id,
  );
  const outputs = shown.map(({ text, ...grounds }) => ({
    text,
    ...grounds,
    value: given[texts.indexOf(text)] ?? null,
    note: (answer.state === "rated" && own.find(({ output }) => output === text)?.note) || "",
  }));
  return { number, input: item.input, expected: item.expected, outputs };
}

export interface GivenRating {
  value: number;
  note?: string;
}

/**
 * Takes a rater's word on an entry, in the order shown; null skips it. It is always kept as their rating of the
 * outputs. Returns whether it also counts in the queue, which it doesn't once its round has ended.
 */
export async function answerEntry(
  services: ReviewServices,
  tx: Tx,
  queue: QueueRow,
  { number, ratings }: { number: number; ratings: GivenRating[] | null },
  caller: Caller,
): Promise<boolean> {
  const entry = await ownEntry(services, tx, queue, number, caller);
  const { texts, shown, answer } = entry;
  if (ratings && ratings.length !== shown.length) {
    throw invalid(`This item shows ${plural(shown.length, "output")}. Give one rating for each, in the order shown.`);
  }
  if (!ratings && answer.state === "rated") throw conflict("You have rated this item. Change the rating, or go on.");
  if (ratings) await storeRatings(services, tx, queue, entry, ratings, caller);
  if (queue.status === "done" || (answer.state === "rated" && answer.round < queue.rounds)) return false;

  await saveAnswer(tx, {
    ...answer,
    state: ratings ? "rated" : "skipped",
    ratings: toJson(texts.flatMap((text) => ratings?.[shown.findIndex((output) => output.text === text)]?.value ?? [])),
    round: queue.rounds,
    updated_at: services.platform.clock.now(),
  });
  const answers = await answersIn(tx, queue).where("number", "=", number).where("state", "<>", "claimed").execute();
  if (answers.length >= queue.raters_per_item) {
    await setEntryState(tx, queue, number, answers.some(({ state }) => state === "rated") ? "rated" : "skipped");
    await finishIfRated(services, tx, queue);
  }
  return true;
}

/** They calibrate judges like any other. A reason from before the queue stays, since the rater was not shown it. */
async function storeRatings(
  { workspace, catalog }: Services,
  tx: Tx,
  queue: QueueRow,
  { item, shown, answer }: OpenedEntry & { answer: AnswerRow },
  ratings: GivenRating[],
  { actor: { person: rater } }: Caller,
): Promise<void> {
  const { score, eval_id } = fromJson(queue.subject);
  const evals = await catalog.listEvals(tx, queue.task_id);
  const asked = scoreToAsk(score, eval_id);
  for (const [index, { value, note }] of ratings.entries()) {
    const output = shown[index]?.text ?? "";
    const stored = await workspace.ratings.lock(tx, item, { output, rater });
    const values = withScore(stored?.values ?? [], { ...asked, value }, evals);
    const notes = answer.state === "rated" ? [note ?? stored?.note] : [...new Set([stored?.note, note])];
    await workspace.ratings.put(tx, item, { output, rater, values, note: notes.filter(Boolean).join("\n") });
  }
}
