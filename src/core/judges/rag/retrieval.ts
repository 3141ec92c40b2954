import { z } from "zod";
import { shareScore } from "../../evals/scores.ts";
import { clip, plural } from "../../format.ts";
import { isJsonObject } from "../../json.ts";
import { cellText } from "../../workspace/template.ts";
import { field } from "../fields.ts";
import { defineJudge, type JudgedItem, requireBounded, sharesOf } from "../judge.ts";
import { parseList } from "./lists.ts";
import { Column, findColumn, passagesField, problemWithPassages, requirePassages } from "./passages.ts";

const RELEVANT_COLUMNS = ["relevant", "relevant_passages", "relevant_ids", "reference_contexts"];
const TEXT_FIELDS = ["text", "content", "page_content", "pageContent"];
const ID_FIELDS = ["id", "doc_id", "chunk_id", "source", "url", "title"];
const MISSED_SHOWN = 5;

const options = {
  relevant: field(
    Column.optional(),
    `The item's column that lists the relevant passages, by text or id. By default one named ${RELEVANT_COLUMNS.join(", ")}.`,
    { label: "Column with the relevant passages", placeholder: "relevant" },
  ),
  passages: passagesField,
  k: field(z.number().int().min(1).optional(), "Count only the first so many passages; by default all.", {
    label: "Count only the first",
    placeholder: "All passages",
  }),
  match: field(
    z.enum(["equal", "contains"]).optional(),
    `By default a passage's text, or its ${ID_FIELDS.join(", ")}, must equal an entry. With \`contains\` its text may hold one.`,
    {
      label: "A passage is relevant if",
      choices: { equal: "Its text or id is listed", contains: "It contains a listed text" },
    },
  ),
};

type Options = z.output<z.ZodObject<typeof options>>;

/** What a retrieval found. */
interface Retrieved {
  /** For each passage in order of rank, whether it is relevant. */
  hits: boolean[];
  relevant: number;
  /** The relevant passages that were not retrieved. */
  missed: string[];
}

const tidy = (value: unknown): string => cellText(value).normalize().toLowerCase().replace(/\s+/g, " ").trim();

const fieldsOf = (record: unknown, names: string[]): string[] =>
  isJsonObject(record) ? names.flatMap((name) => (record[name] == null ? [] : tidy(record[name]))) : [];

/** The texts and ids that a passage goes by, the most exact first. */
function namesOf(passage: unknown): { texts: string[]; ids: string[] } {
  if (!isJsonObject(passage)) return { texts: [tidy(passage)], ids: [] };
  return {
    texts: fieldsOf(passage, TEXT_FIELDS),
    ids: [passage, passage.metadata].flatMap((it) => fieldsOf(it, ID_FIELDS)),
  };
}

/** People list ids in a cell as `a, b` or `a; b`. An id has no spaces, so prose is never taken for such a list. */
function entriesIn(cell: unknown): unknown[] {
  const entries = parseList(cell);
  const isOneText = typeof cell === "string" && entries[0] === cell.trim();
  const ids = isOneText ? cell.split(/[,;|\n]/).map((id) => id.trim()) : [];
  return ids.length > 1 && !ids.some((id) => /\s/.test(id)) ? ids : entries;
}

function relevantIn(item: JudgedItem, column: string | undefined): string[] {
  const names = entriesIn(findColumn(item, column ? [column] : RELEVANT_COLUMNS)?.value).map(namesOf);
  return [...new Set(names.flatMap(({ texts, ids }) => texts[0] || ids[0] || []))];
}

function compare(passages: unknown[], relevant: string[], { k, match }: Options): Retrieved {
  const found = passages.slice(0, k).map((passage) => {
    const { texts, ids } = namesOf(passage);
    const holds = (entry: string): boolean => match === "contains" && texts.some((text) => text.includes(entry));
    return relevant.filter((entry) => texts.includes(entry) || ids.includes(entry) || holds(entry));
  });
  const all = new Set(found.flat());
  return {
    hits: found.map((entries) => entries.length > 0),
    relevant: relevant.length,
    missed: relevant.filter((entry) => !all.has(entry)),
  };
}

function defineRetrieval<Type extends string>(
  type: Type,
  title: string,
  description: string,
  measure: (retrieved: Retrieved) => { share: number; reason: string },
) {
  return defineJudge({
    title,
    schema: z.strictObject({ type: z.literal(type).describe(`${description} It needs no model.`), ...options }),
    // A half is a second place or one passage of two, which is no failure of a search. Finding nothing is.
    usualScore: shareScore(title, { pass_at: type === "retrieval_recall" ? 1 : 0.01 }),
    scoresFlaws: true,
    async prepare(spec, scores) {
      requireBounded(scores, "A retrieval judge");
      const unknown = `The item lists no relevant passages in "${spec.relevant ?? "relevant"}". Add them, or name their column in the judge's \`relevant\`.`;
      return {
        problemWith: (item) =>
          relevantIn(item, spec.relevant).length > 0 ? problemWithPassages(item, spec.passages) : unknown,
        async score(subject) {
          const passages = requirePassages(subject, spec.passages);
          const { share, reason } = measure(compare(passages, relevantIn(subject.item, spec.relevant), spec));
          return { scores: sharesOf(scores, share), reason };
        },
      };
    },
  });
}

export const retrievalRecall = defineRetrieval(
  "retrieval_recall",
  "Retrieval recall",
  "The share of the relevant passages that were retrieved.",
  ({ relevant, missed }) => {
    const found = relevant - missed.length;
    const named = missed.slice(0, MISSED_SHOWN).map((entry) => JSON.stringify(clip(entry, 80)));
    const rest =
      missed.length > 0 ? ` Missed ${named.join(", ")}${missed.length > MISSED_SHOWN ? " and more" : ""}.` : "";
    return { share: found / relevant, reason: `Retrieved ${found} of ${plural(relevant, "relevant passage")}.${rest}` };
  },
);

export const retrievalPrecision = defineRetrieval(
  "retrieval_precision",
  "Retrieval precision",
  "The share of the retrieved passages that are relevant.",
  ({ hits }) => {
    const count = hits.filter(Boolean).length;
    return {
      share: count && count / hits.length,
      reason: `Relevant: ${count} of ${plural(hits.length, "retrieved passage")}.`,
    };
  },
);

export const reciprocalRank = defineRetrieval(
  "reciprocal_rank",
  "Reciprocal rank",
  "One divided by the rank of the first relevant passage, or 0 if none was retrieved.",
  ({ hits }) => {
    const rank = hits.indexOf(true) + 1;
    return rank === 0
      ? { share: 0, reason: "No relevant passage was retrieved." }
      : { share: 1 / rank, reason: `The first relevant passage has rank ${rank}.` };
  },
);
