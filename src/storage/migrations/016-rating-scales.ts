import { sql } from "kysely";
import type { Migration } from "./migration.ts";

const PAGE = 500;
const RANGES: Record<string, [number, number]> = { pass_fail: [0, 1], five_star: [1, 5], pass_fail_critical: [-1, 1] };

interface EvalScore {
  key: string;
  name: string;
  type: string;
  eval: { id: string; name: string };
}

interface RatedScore {
  key: string;
  name: string;
  value: number;
  scale: string | null;
  eval: EvalScore["eval"] | null;
}

// Copies, since a migration must not change when the product's rules do.
const scoreKey = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replaceAll(" ", "_")
    .replace(/[^a-z0-9_]/g, "");

function ratingKey(name: string): string {
  const lower = name.normalize("NFKC").trim().toLowerCase().replaceAll(" ", "_");
  const key = lower.replace(/[^\p{L}\p{M}\p{N}_]/gu, "") || lower;
  return key === "overall_rating" ? "overall" : key;
}

/** A rating's `scores` were numbers by name. Each now has a normalised key, its scale, and the eval that it was given for. */
export const ratingScales: Migration = async (_schema, _types, execute) => {
  const scoresByTask = new Map<string, EvalScore[]>();
  type EvalRow = Record<"id" | "task_id" | "name" | "scores", string>;
  for (const { id, task_id, name, scores } of await execute(
    sql<EvalRow>`select id, task_id, name, scores from evals`,
  )) {
    const own = JSON.parse(scores).map((score: object) => ({ ...score, eval: { id, name: JSON.parse(name) } }));
    scoresByTask.set(task_id, [...(scoresByTask.get(task_id) ?? []), ...own]);
  }

  type RatingRow = Record<"id" | "task_id" | "scores" | "note", string>;
  for (let after: string | undefined = ""; after !== undefined; ) {
    const rows: RatingRow[] = await execute(
      sql<RatingRow>`select id, task_id, scores, note from ratings where id > ${after} order by id limit ${PAGE}`,
    );
    const idsByScores = new Map<string, string[]>();
    for (const { id, task_id, scores, note } of rows) {
      const { values, replaced } = upgrade(JSON.parse(scores), scoresByTask.get(task_id) ?? []);
      const upgraded = JSON.stringify(values);
      idsByScores.set(upgraded, [...(idsByScores.get(upgraded) ?? []), id]);
      if (replaced.length === 0) continue;
      const history = [JSON.parse(note), `Before a correction: ${replaced.join(", ")}.`].filter(Boolean).join("\n");
      await execute(sql`update ratings set note = ${JSON.stringify(history)} where id = ${id}`);
    }
    for (const [scores, ids] of idsByScores) {
      await execute(sql`update ratings set scores = ${scores} where id in (${sql.join(ids)})`);
    }
    after = rows.at(-1)?.id;
  }
};

/** A scale is known only from an eval's score of that name. Of two spellings of one name, the later was a correction. */
function upgrade(scores: Record<string, number>, known: EvalScore[]): { values: RatedScore[]; replaced: string[] } {
  const values = new Map<string, RatedScore>();
  const replaced: string[] = [];
  for (const [name, value] of Object.entries(scores)) {
    const named = known.filter((score) => score.name === name || score.key === scoreKey(name));
    const [first] = named;
    const [lowest = 0, highest = 0] = RANGES[first?.type ?? ""] ?? [];
    const isKnown = first && named.every(({ type }) => type === first.type) && value >= lowest && value <= highest;
    const identity = ratingKey(first?.name ?? name);
    const earlier = values.get(identity);
    if (earlier && earlier.value !== value) replaced.push(`${earlier.name} ${earlier.value}`);
    // The pages wrote an eval's score under its key. Files and Kiln write names, which are for no eval.
    const isForEval = !earlier && named.length === 1 && first?.key === name && name !== "overall";
    const kept = earlier?.name ?? name;
    values.set(identity, {
      key: ratingKey(kept),
      name: kept,
      value,
      scale: isKnown ? first.type : null,
      eval: isForEval ? first.eval : null,
    });
  }
  return { values: [...values.values()], replaced };
}
