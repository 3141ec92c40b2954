import { looksLikeTool } from "../../core/agents/described-tools.ts";
import { scriptFieldOf } from "../../core/agents/item-script.ts";
import { invalid } from "../../core/errors.ts";
import type { Split } from "../../core/schemas.ts";
import type { Mapping, MappingChoice } from "../../core/transfer/imports.ts";
import { roleOfLastTurn } from "../../core/transfer/last-turn.ts";
import { splitPath } from "../../core/transfer/paths.ts";
import { GROUP_COLUMN, ITEM_COLUMNS } from "../export/item-columns.ts";
import { type Cell, isBlank, textOf, unwrapped } from "../read/cells.ts";
import { findColumn, firstNamed, fold, isChoiceName, snakeCase, USUAL_NAMES } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import { cellAt, rootOf } from "../read/paths.ts";
import { proposeExpectedAs } from "./answers.ts";
import { messagesIn, roleOf } from "./chat.ts";
import { layoutOf } from "./layouts.ts";
import { completeComparing } from "./preferences.ts";
import { isPromptfooColumn } from "./promptfoo.ts";
import { ratingOf } from "./rating-cells.ts";

const ROLES = ["expected", "output", "tags", "split", "rating"] as const;
type Roles = Pick<Mapping, (typeof ROLES)[number]>;

const SPLIT_NAMES: Array<[RegExp, Split]> = [
  [/^train(ing)?$/, "train"],
  [/^(val|valid|validation|dev|development)$/, "val"],
  [/^(test|testing|hold_?out|held_?out)$/, "test"],
];

export function splitNamed(cell: Cell | undefined): Split | undefined {
  const name = fold(textOf(cell));
  return SPLIT_NAMES.find(([pattern]) => pattern.test(name))?.[1];
}

export const isOwnExport = ({ columns }: Table): boolean => ITEM_COLUMNS.every((name) => columns.includes(name));

export function columnOf({ file, columns }: Table, name: string): string {
  const column = findColumn(columns, name);
  if (column !== undefined) return column;
  const path = splitPath(name, (root) => findColumn(columns, root));
  if (path) return path.root + path.rest;
  throw invalid(`${file} has no column ${JSON.stringify(name)}. Its columns are: ${columns.join(", ")}.`);
}

/** The columns and paths that have a role. */
export function mappedColumns({ input_as: _, expected_as: __, ...roles }: MappingChoice): string[] {
  return [...new Set(Object.values(roles).flat())].filter((column) => typeof column === "string");
}

/** Fills in what the choice leaves open: by the file's layout if that is a known one, and then by its columns' names. */
export function completeMapping(table: Table, choice: MappingChoice = {}): Mapping {
  const chosen = mappedColumns(choice).map((name) => columnOf(table, name));
  const isFree = (role: unknown): boolean => !chosen.some((column) => [role].flat().includes(column));
  const known = Object.entries(isOwnExport(table) ? {} : layoutOf(table).roles).filter(([, role]) => isFree(role));
  const given = Object.entries(choice).filter(([, role]) => role !== undefined);
  const mapping = mapByNames(table, Object.fromEntries([...known, ...given]));
  const { expected } = mapping;
  const expected_as = expected && (choice.expected_as ?? (!isOwnExport(table) && proposeExpectedAs(table, expected)));
  const id = choice.id && columnOf(table, choice.id);
  return { ...mapping, ...(expected_as && { expected_as }), ...(id !== undefined && { id }) };
}

/** Fills in what the choice leaves open, from the columns that it leaves free. */
function mapByNames(table: Table, choice: MappingChoice): Mapping {
  const chosenInput = choice.input && [...new Set(choice.input.map((name) => columnOf(table, name)))];
  const chosen: Partial<Roles> = {};
  for (const role of ROLES) {
    const name = choice[role];
    if (name !== undefined) chosen[role] = name === null ? null : columnOf(table, name);
  }
  const exportedGroup = isOwnExport(table) && table.columns.includes(GROUP_COLUMN) ? GROUP_COLUMN : null;
  const group = choice.group === undefined ? exportedGroup : choice.group && columnOf(table, choice.group);
  const raters = ratersOf(table, choice, [...(chosenInput ?? []), ...Object.values(chosen), group]);
  if (raters.rater_columns) chosen.rating ??= null;
  // A document can be both what groups its questions and a part of their input.
  const taken = new Set(
    [
      ...(chosenInput ?? []),
      ...Object.values(chosen),
      ...raterColumnsOf(raters),
      group && !isInputName(group) ? group : null,
      choice.id && columnOf(table, choice.id),
    ].map((column) => column && rootOf(table.columns, column)),
  );
  const isPromptfoo = table.columns.some(isPromptfooColumn);
  const untaken = table.columns.filter((column) => !taken.has(column) && !isPromptfooColumn(column));
  const compared = choice.compared === null ? null : choice.compared?.map((name) => columnOf(table, name));
  if (compared && new Set(compared).size < compared.length)
    throw invalid("A column of outputs is named twice. Name each once.");
  const winner = choice.winner && columnOf(table, choice.winner);
  const comparing = completeComparing(table, { compared, winner }, isPromptfoo ? [] : untaken);
  const free = untaken.filter((column) => !Object.values(comparing).flat().includes(column));
  const asVariables = isPromptfoo || choice.input_as === "columns";

  const expected = chosen.expected === undefined ? firstNamed(free, USUAL_NAMES.expected) : chosen.expected;
  // Beside rival outputs, a column with an unfamiliar name is more likely a model's name than the right answer.
  const settled = comparing.compared ? { expected, output: null, ...chosen } : chosen;
  const proposed = isPromptfoo ? NO_ROLES : proposeRoles(table, free, settled, chosenInput, raters);
  const roles = { ...proposed, split: proposeSplit(table), ...chosen };
  const left = free.filter((column) => isPromptfoo || !Object.values(roles).includes(column));
  // Chats whose last turns are the output are the input too.
  const chats = roles.output === null ? null : answeredChats(table, [roles.output]);
  const input = chosenInput ?? (chats ? [chats] : asVariables ? left : proposeInput(table, left));
  if (input.length === 0) {
    throw invalid(`${table.file} has no column left for the input. Its columns are: ${table.columns.join(", ")}.`);
  }
  // `whetstone eval` names a task by its mapping, so one without a group has no such field.
  const mapping = {
    input,
    input_as: choice.input_as ?? (asVariables ? "columns" : "auto"),
    ...roles,
    ...(group && { group }),
    ...comparing,
  } as const;
  if (roles.rating === null && choice.rater) {
    throw invalid(`The column ${raters.rater} names raters, but no column has their ratings. Name that one too.`);
  }
  const isRated = raters.rater ? roles.rating !== null : (roles.output ?? roles.expected) !== null;
  if (isRated || choice.rater_columns?.length || raterColumnsOf(raters).length === 0) return { ...mapping, ...raters };
  return mapByNames(table, { ...choice, rater: null, rater_columns: [] });
}

/** Such as `rater 1`, `Annotator B` or `reviewer_ada`. `rating_fluency` is a criterion, and no rater. */
const RATER_COLUMN =
  /^((rater|annotator|reviewer|labell?er)(_?\d+|_\p{L}+)|(human|rating)(_?\d+|_[a-z]))(_(rating|score|stars))?$/u;

type Raters = Pick<Mapping, "rater" | "rater_columns">;

/** A file has a column for each rater, or a column that names the rater of each row. */
function ratersOf(table: Table, choice: MappingChoice, taken: Array<string | null | undefined>): Raters {
  const free = table.columns.filter((column) => !taken.includes(column));
  const likely = free.filter((column) => RATER_COLUMN.test(fold(column)) && holdsRatings(table, column));
  const proposed = likely.length > 1 && choice.rating === undefined && !choice.rater ? likely : [];
  const columns = [...new Set(choice.rater_columns?.map((name) => columnOf(table, name)) ?? proposed)];
  if (columns.length > 0 && choice.rater) {
    throw invalid("A file has a column for each rater, or a column that names the rater. Choose one of the two.");
  }
  if (columns.length > 0) return { rater_columns: columns };
  const rater = choice.rater === undefined ? firstNamed(free, USUAL_NAMES.rater) : choice.rater;
  return rater ? { rater: columnOf(table, rater) } : {};
}

export const raterColumnsOf = ({ rater, rater_columns = [] }: Raters): string[] => (rater ? [rater] : rater_columns);

const NO_ROLES: Roles = { expected: null, output: null, tags: null, split: null, rating: null };

const isIdentifier = (column: string): boolean =>
  USUAL_NAMES.identifier.includes(fold(column)) || /_id$/.test(snakeCase(column));

/** `ticket_text` is one, and `answer_text` is not. */
function isInputName(column: string): boolean {
  const words = snakeCase(column).split("_");
  const isAnswer = words.some((word) => [...USUAL_NAMES.expected, ...USUAL_NAMES.output].includes(word));
  return !isAnswer && USUAL_NAMES.input.includes(words.at(-1) ?? "");
}

function proposeSplit({ columns, head }: Table): string | null {
  const column = firstNamed(columns, USUAL_NAMES.split);
  if (column === null) return null;
  const cells = head.map((row) => cellAt(row, column));
  return cells.some(splitNamed) || cells.every(isBlank) ? column : null;
}

function proposeRoles(
  table: Table,
  free: string[],
  chosen: Partial<Roles>,
  input: string[] | undefined,
  raters: Raters,
): Roles {
  const find = (role: keyof Roles, among = free): string | null =>
    chosen[role] === undefined ? firstNamed(among, USUAL_NAMES[role]) : chosen[role];
  const maybeRatings = [...USUAL_NAMES.feedback, ...(raters.rater ? ["score", "grade", "verdict"] : [])];
  const rating =
    raters.rater_columns?.[0] ??
    find("rating") ??
    (chosen.rating === undefined ? ratingsNamed(table, free, maybeRatings) : null);
  // An answer that someone has rated is a logged one, and may be wrong.
  const ratedAnswers =
    rating !== null && chosen.output === undefined
      ? (answeredChats(table, input) ?? (holdsRatings(table, rating) ? firstNamed(free, USUAL_NAMES.answer) : null))
      : null;
  const output = find("output") ?? ratedAnswers;
  const besideOutput = free.filter((column) => column !== output);
  const [expected, tags] = [find("expected", besideOutput), find("tags")];
  const roles = { expected, output, tags, split: null, rating: output === null ? null : rating };
  // A chat brings its own answer. With a label in that one's place, the answer would stay in the input.
  if (
    chosen.expected === undefined &&
    !/^(expected|ideal)/.test(snakeCase(expected ?? "")) &&
    answeredChats(table, input)
  ) {
    return { ...roles, expected: null };
  }
  if (expected !== null || chosen.expected === null || roles.rating !== null) return roles;

  // Without a rating or a right answer beside it, an output is the example to follow.
  if (output !== null && chosen.output === undefined) return { ...roles, expected: output, output: null };
  const split = proposeSplit(table);
  const others = free.filter(
    (column) => ![output, tags, split].includes(column) && !isIdentifier(column) && !isScript(table, column),
  );
  const [other, ...more] = others.filter((column) => !isInputName(column));
  const hasInput = input !== undefined || others.length > 1;
  if (other === undefined || more.length > 0 || !hasInput) return roles;
  // Pass and fail beside outputs that say something else are verdicts on them, and no right answers.
  const isVerdict = output !== null && holdsRatings(table, other) && !holdsRatings(table, output);
  return isVerdict ? roles : { ...roles, expected: other };
}

/** People leave many rows unrated, and one odd cell must not change what a column is. */
function holdsRatings({ head }: Table, column: string): boolean {
  const filled = head.map((row) => cellAt(row, column)).filter((cell) => !isBlank(cell));
  return filled.filter((cell) => ratingOf(textOf(cell)) !== undefined).length > filled.length / 2;
}

function ratingsNamed(table: Table, free: string[], names: string[]): string | null {
  const column = firstNamed(free, names);
  return column !== null && holdsRatings(table, column) ? column : null;
}

/** The column of chats that end in an assistant's turn, if the input is one. */
function answeredChats({ columns, head }: Table, input: string[] | undefined): string | null {
  const column = firstNamed(input?.length === 1 ? input : input ? [] : columns, USUAL_NAMES.chat);
  if (column === null) return null;
  const lastTurns = head.map((row) => messagesIn(unwrapped(cellAt(row, column)))?.at(-1));
  return lastTurns.filter((turn) => turn && roleOf(turn) === "assistant").length > head.length / 2 ? column : null;
}

/** A column of chats that is in the input as a value, and not as its turns. */
export function chatsSentAsJson({ head }: Table, { input, input_as }: Mapping): string | undefined {
  if (input.length === 1 && input_as === "auto") return undefined;
  return input.find((column) => messagesIn(unwrapped(head[0] && cellAt(head[0], column))));
}

/** Whether a chat's last turn is taken out of the input, as the logged or the expected output. */
export const endsInAnswer = (mapping: Mapping): boolean => roleOfLastTurn(mapping) !== "input";

/** Until a file has ratings, its outputs are proposed as the expected ones. */
export const mayHaveBeenExpected = ({ rating, rater_columns, expected }: Mapping): boolean =>
  (rating !== null || rater_columns !== undefined) && expected === null;

/** Whether the right answer may be among the input's columns, under a name that is not a usual one. */
export const mayHoldAnswer = ({ input, input_as, expected, output, compared }: Mapping): boolean =>
  !compared &&
  expected === null &&
  output === null &&
  input_as === "auto" &&
  input.length > 1 &&
  !input.some(isInputName);

/** Tools and the user's later turns are kept as metadata, where a run finds them. */
function isScript({ head }: Table, column: string): boolean {
  const field = scriptFieldOf(column);
  if (field !== "tools") return field !== undefined;
  return head.some(({ cells }) => [unwrapped(cells.get(column))].flat().some(looksLikeTool));
}

/** Columns with unfamiliar names stay out where there are familiar ones: they often give the answer away. */
function proposeInput(table: Table, free: string[]): string[] {
  const left = free.filter((column) => !isScript(table, column));
  const holdsChats = (column: string): boolean =>
    fold(column) === "messages" || table.head.some((row) => messagesIn(unwrapped(cellAt(row, column))));
  const messages = firstNamed(
    left.filter((column) => firstNamed([column], USUAL_NAMES.chat) && holdsChats(column)),
    USUAL_NAMES.chat,
  );
  if (messages !== null) return [messages];
  const hasChoices = left.filter(isChoiceName).length >= 3;
  if (left.some(isInputName))
    return left.filter((column) => isInputName(column) || (hasChoices && isChoiceName(column)));
  const indexless = left.filter((column) => !isIdentifier(column) && !isRowNumber(table, column));
  if (indexless.length > 0) return indexless;
  return left.length > 0 ? left : table.columns.slice(0, 1);
}

const isRowNumber = ({ head }: Table, column: string): boolean =>
  column === "column 1" && head.every((row) => /^\d+$/.test(textOf(cellAt(row, column))));
