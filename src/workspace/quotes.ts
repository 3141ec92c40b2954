import type { Split } from "../core/schemas.ts";
import { NO_QUOTES, type PromptText, type Quotes } from "../core/workspace/prompts.ts";
import { parseTemplate } from "../core/workspace/template.ts";
import type { Viewer } from "../operations/caller.ts";
import { seesTest } from "../operations/seal.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Store } from "../storage/store.ts";
import * as datasets from "./items/datasets.ts";
import { query } from "./items/read.ts";
import type { ItemRow } from "./items/rows.ts";
import { textsIn } from "./items/search.ts";
import { promptFingerprint } from "./prompts.ts";
import { readPages } from "./read-pages.ts";
import { getTask } from "./tasks.ts";

/** Shorter cells, such as "thank you", turn up in prompts by chance. */
const FEWEST_WORDS = 4;
/** A longer cell is looked for in passages of this many words, so that a part of it is found too. */
const PASSAGE_WORDS = 12;
/** A passage that this many unrelated inputs of a split share, such as a preamble, singles none of them out. */
const COMMON_FROM = 5;
/** Some public splits have a stray near copy. Winning fewer items than this is never beyond chance. */
const NEAR_COPIES_FROM = 6;
const MOST_IDS = 20;
/** Scripts that are written without spaces count a character as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[^\P{L}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+|\p{N}+/gu;

const COLUMNS = ["id", "position", "copy_hash", "group", "origin", "input"] as const;
type InputRow = Pick<ItemRow, (typeof COLUMNS)[number]>;
type HeldOut = "val" | "test";

/**
 * The held-out items that prompts quote, of those that the viewer may see. It may read all of a task's items, so never
 * call it in a transaction.
 */
export const createQuotes = (store: Store) => ({
  of: (taskId: string, prompts: Array<Partial<PromptText>>, viewer: Viewer) => quotesOf(store, taskId, prompts, viewer),
  ofOne: async (taskId: string, prompt: PromptText, viewer: Viewer): Promise<Quotes> =>
    (await quotesOf(store, taskId, [prompt], viewer))[0] ?? NO_QUOTES,
});

async function quotesOf(
  store: Store,
  taskId: string,
  prompts: Array<Partial<PromptText>>,
  viewer: Viewer,
): Promise<Quotes[]> {
  const { version } = await datasets.state(store.db, taskId);
  const rows = await store.db
    .selectFrom("prompt_quotes")
    .select(["fingerprint", "item_ids"])
    .where("task_id", "=", taskId)
    .where("dataset_version", "=", version)
    .execute();
  const known = new Map(rows.map((row) => [row.fingerprint, fromJson(row.item_ids)]));
  const searches = prompts.map(startSearch);
  const due = searches.filter(({ fingerprint, openings }) => !known.has(fingerprint) && openings.size > 0);
  if (due.length > 0) {
    await scan(store.db, taskId, due);
    for (const search of due) known.set(search.fingerprint, quotedBy(search));
    await remember(store, taskId, version, due);
  }
  return searches.map(({ fingerprint }) => {
    const { val, test } = known.get(fingerprint) ?? { val: [], test: [] };
    const test_item_ids = seesTest(viewer) ? test : [];
    return { flagged: val.length + test_item_ids.length > 0, val_item_ids: val, test_item_ids };
  });
}

interface Search {
  fingerprint: string;
  /** The prompt's words, with a space on both sides of each. */
  text: string;
  /** Every run of the fewest words in it, which rules out nearly every passage without a search of the text. */
  openings: Set<string>;
  /** For each split, the passages of its items that the prompt has. */
  hits: Record<HeldOut, Map<string, Hit>>;
}

interface Hit {
  /** An item's id for each `copy_hash` that has the passage. */
  items: Map<string, string>;
  /** The groups, or else near copies, that have it. An agent's items are left out: it could add some to hide a quote. */
  sources: Set<string>;
  /** Whether a train item has it too, so that it can have come from there. An agent's are left out here as well. */
  inTrain: boolean;
  /** Those of `items` that have a near copy in train. */
  copiedInTrain: Set<string>;
}

/** An example that is written as JSON has its line breaks escaped. */
const wordsOf = (text: string): string[] => text.replaceAll("\\n", " ").toLowerCase().match(WORD) ?? [];
const openingAt = (words: string[], start: number): string => words.slice(start, start + FEWEST_WORDS).join(" ");

function startSearch({ system = null, template = null }: Partial<PromptText>): Search {
  const parts = parseTemplate(`${system ?? ""}\n${template ?? ""}`);
  const words = parts.flatMap((part) => (typeof part === "string" ? wordsOf(part) : []));
  const openings = new Set(words.slice(FEWEST_WORDS - 1).map((_, start) => openingAt(words, start)));
  return {
    fingerprint: promptFingerprint({ system, template }),
    text: ` ${words.join(" ")} `,
    openings,
    hits: { val: new Map(), test: new Map() },
  };
}

function inputsIn(db: Db, task_id: string, split: Split): AsyncGenerator<InputRow[]> {
  const inputs = query(db, { task_id, splits: [split] })
    .select(COLUMNS)
    .orderBy("position");
  return readPages<InputRow>((last, limit) =>
    inputs
      .where("position", ">", last?.position ?? 0)
      .limit(limit)
      .execute(),
  );
}

const cellsOf = ({ input }: InputRow): string[][] => textsIn(fromJson(input)).map(wordsOf);

async function scan(db: Db, taskId: string, searches: Search[]): Promise<void> {
  for (const split of ["val", "test"] as const) {
    for await (const rows of inputsIn(db, taskId, split)) {
      for (const row of rows) {
        for (const words of cellsOf(row).flatMap(passagesOf)) recordHits(words, searches, row, split);
      }
    }
  }
  const hits = searches.flatMap((search) => [...search.hits.val, ...search.hits.test]);
  if (hits.length > 0) await findInTrain(db, taskId, hits);
}

function recordHits(words: string[], searches: Search[], row: InputRow, split: HeldOut): void {
  const opening = openingAt(words, 0);
  for (const { text, openings, hits } of searches) {
    const passage = openings.has(opening) && words.join(" ");
    if (!passage || !text.includes(` ${passage} `)) continue;
    const hit = hits[split].get(passage) ?? {
      items: new Map(),
      sources: new Set(),
      inTrain: false,
      copiedInTrain: new Set(),
    };
    if (hit.items.size < MOST_IDS && !hit.items.has(row.copy_hash)) hit.items.set(row.copy_hash, row.id);
    if (hit.sources.size < COMMON_FROM && row.origin !== "agent") hit.sources.add(row.group ?? row.copy_hash);
    hits[split].set(passage, hit);
  }
}

async function findInTrain(db: Db, taskId: string, hits: Array<[passage: string, Hit]>): Promise<void> {
  const byOpening = new Map<string, typeof hits>();
  for (const entry of hits) {
    const opening = openingAt(entry[0].split(" "), 0);
    byOpening.set(opening, [...(byOpening.get(opening) ?? []), entry]);
  }
  function search(words: string[], { copy_hash }: InputRow): void {
    for (const start of words.keys()) {
      for (const [passage, hit] of byOpening.get(openingAt(words, start)) ?? []) {
        if (!`${words.slice(start, start + PASSAGE_WORDS).join(" ")} `.startsWith(`${passage} `)) continue;
        hit.inTrain = true;
        if (hit.items.has(copy_hash)) hit.copiedInTrain.add(copy_hash);
      }
    }
  }
  for await (const rows of inputsIn(db, taskId, "train")) {
    for (const row of rows) if (row.origin !== "agent") for (const words of cellsOf(row)) search(words, row);
  }
}

function passagesOf(words: string[]): string[][] {
  if (words.length <= PASSAGE_WORDS) return words.length < FEWEST_WORDS ? [] : [words];
  const passages = [words.slice(-PASSAGE_WORDS)];
  for (let start = 0; start + PASSAGE_WORDS < words.length; start += FEWEST_WORDS) {
    passages.push(words.slice(start, start + PASSAGE_WORDS));
  }
  return passages;
}

const quotedBy = ({ hits }: Search): Record<HeldOut, string[]> => ({
  val: quotedIds(hits.val),
  test: quotedIds(hits.test),
});

/** Text that train has is no leak, unless the splits overlap so much that pasting train gives away whole items. */
function quotedIds(hits: Map<string, Hit>): string[] {
  const telling = [...hits.values()].filter(({ sources }) => sources.size < COMMON_FROM);
  const quoted = telling.flatMap(({ items, inTrain }) => (inTrain ? [] : [...items.values()]));
  const copies = new Set(
    telling.flatMap(({ items, copiedInTrain }) => [...copiedInTrain].flatMap((hash) => items.get(hash) ?? [])),
  );
  return [...new Set([...quoted, ...(copies.size >= NEAR_COPIES_FROM ? copies : [])])].slice(0, MOST_IDS);
}

function remember(store: Store, task_id: string, dataset_version: number, searches: Search[]): Promise<void> {
  return store.write(async (tx) => {
    await getTask(tx, task_id);
    for (const search of searches) {
      const found = { dataset_version, item_ids: toJson(quotedBy(search)) };
      await tx
        .insertInto("prompt_quotes")
        .values({ task_id, fingerprint: search.fingerprint, ...found })
        .onConflict((on) => on.columns(["task_id", "fingerprint"]).doUpdateSet(found))
        .execute();
    }
  });
}
