import { setMaxListeners } from "node:events";
import { messageOf } from "../../core/errors.ts";
import type { Pause, Slice } from "../../jobs/index.ts";
import { ModelFailure, type Reply } from "../../models/index.ts";
import type { Tx } from "../../storage/store.ts";
import type { CellError } from "../../storage/tables/results.ts";
import type { Call } from "../call.ts";
import { JudgeError } from "../judges/judge.ts";
import { createCaller } from "./calls.ts";
import { type Generations, type PaidRow, type PaidTable, paidFinder } from "./paid.ts";
import type { Services } from "./services.ts";
import { createWriter, type Ending } from "./writer.ts";

/** Units under way beyond the concurrency, so that it stays full while some back off or wait for a claim. */
const SPARE_LANES = 16;
const MESSAGE_CHARACTERS = 4000;

/** The fault of one unit of work, which goes in the error log while the job goes on. */
export class UnitError extends Error {
  readonly fault: CellError;

  constructor(stage: CellError["stage"], cause: unknown) {
    super(messageOf(cause).slice(0, MESSAGE_CHARACTERS), { cause });
    const replies = cause instanceof JudgeError && cause.replies.length > 0 ? cause.replies : undefined;
    this.fault = { stage, message: this.message, replies };
  }
}

export type Bill = Pick<PaidRow<"outputs">, "key" | "generation" | "cost_usd" | "input_tokens" | "output_tokens">;

/** Makes the row of a result with `call`. `bill` says what the calls so far have cost. */
type Buy<Table extends PaidTable> = (call: Call, bill: () => Bill, signal: AbortSignal) => Promise<PaidRow<Table>>;

/** The stored result for a key, which is bought only if no job has it or is buying it. Throws a `UnitError`. */
export type Obtain = <Table extends PaidTable>(table: Table, key: string, buy: Buy<Table>) => Promise<PaidRow<Table>>;

interface Named {
  name: string;
}

export interface Session<Unit, Cell> {
  generations: Generations;
  /** How many of the slice's units are done already. */
  done: number;
  units: AsyncIterable<Unit[]>;
  work(unit: Unit, obtain: Obtain): Promise<Ending<Cell>>;
  storeCells(tx: Tx, cells: Cell[]): Promise<void>;
}

/** Works through a slice's units, holding only a page of them at a time, and commits what comes of each. */
export async function runSession<Unit extends Named, Cell>(
  { platform, models, claim }: Services,
  slice: Slice,
  { generations, done, units, work, storeCells }: Session<Unit, Cell>,
): Promise<void> {
  const broken = new AbortController();
  const onFailure = (error: unknown): void => broken.abort(error);
  const stopping = AbortSignal.any([slice.stopping, broken.signal]);
  const aborted = AbortSignal.any([slice.aborted, broken.signal]);
  setMaxListeners(0, stopping, aborted);

  const feed = createFeed(slice.onlyErrors ? failedOf(slice, units) : units);
  const writer = createWriter(slice, { done, storeCells, onFailure });
  const call = createCaller(models, platform.clock, {
    slice: { ...slice, stopping, aborted },
    roomForCall: writer.roomForCall,
    hasUnstartedItems: feed.hasMore,
    onFailure,
  });
  const finders: { [Table in PaidTable]: (key: string) => Promise<PaidRow<Table> | undefined> } = {
    outputs: paidFinder(platform.store.db, "outputs", generations),
    scores: paidFinder(platform.store.db, "scores", generations),
  };

  const obtain: Obtain = async (table, key, buy) => {
    const release = await claim(key, stopping);
    const replies: Reply[] = [];
    let row: PaidRow<typeof table> | undefined;
    const metered: Call = async (ref, request) => {
      const reply = await call(ref, request);
      replies.push(reply);
      return reply;
    };
    try {
      const stored = await finders[table](key);
      if (stored) return stored;
      row = await buy(metered, () => billOf(key, generations.last, replies), aborted).catch((error: unknown) => {
        // Such failures of a model have stopped the slice already, so this one is a tool server's.
        if (error instanceof ModelFailure && error.needsUser) slice.pause(toolServerDown(error));
        stopping.throwIfAborted();
        throw new UnitError(table === "outputs" ? "generate" : "judge", error);
      });
      return row;
    } finally {
      if (row || replies.length > 0) writer.bought({ [table]: row, charges: replies.map(chargeOf), release });
      else release();
    }
  };

  async function lane(): Promise<void> {
    try {
      for (let unit = await feed.next(); unit && !stopping.aborted; unit = await feed.next()) {
        await writer.ended(await work(unit, obtain));
      }
    } catch (error) {
      if (error !== stopping.reason) onFailure(error);
    }
  }

  await slice.commit({ success: done });
  await Promise.all(Array.from({ length: slice.concurrency + SPARE_LANES }, lane));
  await writer.close();
  broken.signal.throwIfAborted();
}

async function* failedOf<Unit extends Named>(slice: Slice, pages: AsyncIterable<Unit[]>): AsyncGenerator<Unit[]> {
  for await (const page of pages) {
    const failed = await slice.failedAmong(page.map((unit) => unit.name));
    yield page.filter((unit) => failed.has(unit.name));
  }
}

/** Hands out units one by one. The next page is read while the calls of the last are still in flight. */
function createFeed<Unit>(pages: AsyncIterable<Unit[]>) {
  const source = pages[Symbol.asyncIterator]();
  let page: Unit[] = [];
  let reading: Promise<void> | undefined;
  let exhausted = false;

  async function read(): Promise<void> {
    const next = await source.next();
    exhausted = next.done === true;
    page = next.done ? [] : next.value.toReversed();
    reading = undefined;
  }

  return {
    hasMore: (): boolean => !exhausted,
    async next(): Promise<Unit | undefined> {
      while (page.length === 0 && !exhausted) {
        reading ??= read();
        await reading;
      }
      return page.pop();
    },
  };
}

const toolServerDown = ({ message: cause }: ModelFailure): Pause => ({
  reason: "provider",
  message: "A tool server can't be reached. Check it in Settings, then resume.",
  cause,
});

const chargeOf = (reply: Reply): Reply["charge"] => reply.charge;

const sum = (replies: Reply[], of: (reply: Reply) => number | null | undefined): number =>
  replies.reduce((total, reply) => total + (of(reply) ?? 0), 0);

const billOf = (key: string, generation: number, replies: Reply[]): Bill => ({
  key,
  generation,
  cost_usd: replies.some((reply) => reply.costUsd === null) ? null : sum(replies, (reply) => reply.costUsd),
  input_tokens: sum(replies, (reply) => reply.usage?.input_tokens),
  output_tokens: sum(replies, (reply) => reply.usage?.output_tokens),
});
