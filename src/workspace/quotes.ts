import { NO_QUOTES, type PromptText, type Quotes } from "../core/workspace/prompts.ts";
import { parseTemplate } from "../core/workspace/template.ts";
import type { Caller } from "../operations/caller.ts";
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
/**
 * A passage that this many test inputs share, such as a preamble, singles none of them out. Only test counts,
 * because an agent could add items to the other splits to hide a quote.
 */
const COMMON_FROM = 5;
const MOST_IDS = 20;
/** Scripts that are written without spaces count a character as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[^\P{L}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+|\p{N}+/gu;

type InputRow = Pick<ItemRow, "id" | "position" | "input_hash" | "input">;
type HeldOut = "val" | "test";
type Quoted = Record<HeldOut, string[]>;

/** The held-out items that prompts quote. It may read all of a task's items, so never call it in a transaction. */
export const createQuotes = (store: Store) => ({
  of: (taskId: string, prompts: Array<Partial<PromptText>>, caller: Caller) => quotesOf(store, taskId, prompts, caller),
  ofOne: async (taskId: string, prompt: PromptText, caller: Caller): Promise<Quotes> =>
    (await quotesOf(store, taskId, [prompt], caller))[0] ?? NO_QUOTES,
});

async function quotesOf(
  store: Store,
  taskId: string,
  prompts: Array<Partial<PromptText>>,
  caller: Caller,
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
    return {
      flagged: val.length + test.length > 0,
      val_item_ids: val,
      test_item_ids: seesTest(caller) ? test : [],
    };
  });
}

interface Search {
  fingerprint: string;
  /** The prompt's words, with a space on both sides of each. */
  text: string;
  /** Every run of the fewest words in it, which rules out nearly every passage without a search of the text. */
  openings: Set<string>;
  /** For each quoted passage, an item for each different input that has it. */
  hits: Map<string, Record<HeldOut, Map<string, string>>>;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];
const openingAt = (words: string[], start: number): string => words.slice(start, start + FEWEST_WORDS).join(" ");

function startSearch({ system = null, template = null }: Partial<PromptText>): Search {
  const parts = parseTemplate(`${system ?? ""}\n${template ?? ""}`);
  // An example that is written as JSON has its line breaks escaped.
  const words = parts.flatMap((part) => (typeof part === "string" ? wordsOf(part.replaceAll("\\n", " ")) : []));
  const openings = new Set(words.slice(FEWEST_WORDS - 1).map((_, start) => openingAt(words, start)));
  return {
    fingerprint: promptFingerprint({ system, template }),
    text: ` ${words.join(" ")} `,
    openings,
    hits: new Map(),
  };
}

async function scan(db: Db, task_id: string, searches: Search[]): Promise<void> {
  for (const split of ["val", "test"] as const) {
    const inputs = query(db, { task_id, splits: [split] })
      .select(["id", "position", "input_hash", "input"])
      .orderBy("position");
    const read = (last: InputRow | undefined, limit: number) =>
      inputs
        .where("position", ">", last?.position ?? 0)
        .limit(limit)
        .execute();
    for await (const rows of readPages(read)) {
      for (const row of rows) {
        for (const words of textsIn(fromJson(row.input)).flatMap(passagesOf)) lookFor(words, searches, row, split);
      }
    }
  }
}

function lookFor(words: string[], searches: Search[], { id, input_hash }: InputRow, split: HeldOut): void {
  const opening = openingAt(words, 0);
  for (const { text, openings, hits } of searches) {
    const passage = openings.has(opening) && words.join(" ");
    if (!passage || !text.includes(` ${passage} `)) continue;
    const found = hits.get(passage) ?? { val: new Map(), test: new Map() };
    if (found[split].size < MOST_IDS) found[split].set(input_hash, id);
    hits.set(passage, found);
  }
}

function passagesOf(cell: string): string[][] {
  const words = wordsOf(cell.replaceAll("\\n", " "));
  if (words.length <= PASSAGE_WORDS) return words.length < FEWEST_WORDS ? [] : [words];
  const passages = [words.slice(-PASSAGE_WORDS)];
  for (let start = 0; start + PASSAGE_WORDS < words.length; start += FEWEST_WORDS) {
    passages.push(words.slice(start, start + PASSAGE_WORDS));
  }
  return passages;
}

function quotedBy({ hits }: Search): Quoted {
  const telling = [...hits.values()].filter(({ test }) => test.size < COMMON_FROM);
  const idsIn = (split: HeldOut): string[] =>
    [...new Set(telling.flatMap((found) => [...found[split].values()]))].slice(0, MOST_IDS);
  return { val: idsIn("val"), test: idsIn("test") };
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
