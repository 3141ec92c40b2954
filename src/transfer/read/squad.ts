import { chunksOf } from "../../core/chunks.ts";
import { type Cell, type CellObject, isObject } from "./cells.ts";
import type { Row } from "./table.ts";

const objectsIn = (cell: Cell | undefined): CellObject[] => (Array.isArray(cell) ? cell.filter(isObject) : []);

/** SQuAD nests questions in paragraphs, and those in articles. Each question becomes a row, as in its flat form. */
export async function* withQuestionRows(batches: AsyncIterable<Row[]>): AsyncGenerator<Row[]> {
  for await (const rows of batches) {
    const isNested = rows.some(({ cells }) => cells.has("paragraphs") || cells.has("qas"));
    yield* isNested ? chunksOf(rows.flatMap(questionsOf), 100) : [rows];
  }
}

function questionsOf(row: Row): Row[] {
  const { paragraphs, ...article } = Object.fromEntries(row.cells);
  const passages = paragraphs === undefined ? [article] : objectsIn(paragraphs).map((it) => ({ ...article, ...it }));
  if (!passages.some(({ context, qas }) => typeof context === "string" && Array.isArray(qas))) return [row];
  return passages.flatMap(({ qas, ...passage }) =>
    objectsIn(qas).map((question) => ({
      line: row.line,
      cells: new Map(Object.entries({ ...passage, ...question, answers: asFlat(question.answers) })),
    })),
  );
}

function asFlat(answers: Cell | undefined): Cell {
  if (!Array.isArray(answers) || !answers.every(isObject)) return answers ?? null;
  return { text: answers.map((it) => it.text ?? null), answer_start: answers.map((it) => it.answer_start ?? null) };
}
