import { type PathStep, splitPath } from "../../core/transfer/paths.ts";
import { type Cell, isObject, unwrapped } from "./cells.ts";
import { findColumn } from "./names.ts";
import type { Row } from "./table.ts";

const MOST_PATHS = 200;
const DEEPEST_PATH = 4;

/** A row's cell in a column, or else what a path such as `inputs.question` leads to. */
export function cellAt({ cells }: Row, column: string): Cell | undefined {
  if (cells.has(column)) return cells.get(column);
  const path = splitPath(column, (name) => (cells.has(name) ? name : undefined));
  return path && follow(cells.get(path.root), path.steps);
}

/** A spreadsheet holds nested values as JSON text, so a path goes into that too. */
function follow(from: Cell | undefined, [step, ...rest]: PathStep[]): Cell | undefined {
  if (step === undefined) return from;
  const cell = unwrapped(from);
  if (isObject(cell)) {
    const key = step === null ? undefined : findColumn(Object.keys(cell), String(step));
    return key === undefined ? undefined : follow(cell[key], rest);
  }
  if (!Array.isArray(cell)) return undefined;
  if (step === null) return cell.flatMap((entry) => follow(entry, rest) ?? []);
  return Number.isInteger(Number(step)) ? follow(cell.at(Number(step)), rest) : undefined;
}

/** The column that a path starts from. A column is its own. */
export const rootOf = (columns: string[], column: string): string =>
  columns.includes(column) ? column : (splitPath(column, (name) => findColumn(columns, name))?.root ?? column);

/** Adds the paths to the fields of a row's objects. Lists are not entered, since their entries have no names. */
export function collectPaths({ cells }: Row, paths: Set<string>): void {
  function visit(path: string, value: Cell, depth: number): void {
    const cell = unwrapped(value);
    if (!isObject(cell) || depth > DEEPEST_PATH) return;
    for (const [key, inner] of Object.entries(cell)) {
      if (paths.size >= MOST_PATHS) return;
      if (key.length > 100 || key.includes('"')) continue;
      const next = /^[^.[\]]+$/.test(key) ? `${path}.${key}` : `${path}["${key}"]`;
      paths.add(next);
      visit(next, inner, depth + 1);
    }
  }
  for (const [column, cell] of cells) visit(column, cell, 1);
}
