import { type Command, InvalidArgumentError, Option } from "commander";
import type { Budget } from "../core/schemas.ts";
import type { ReadOptions } from "../core/transfer/imports.ts";
import { ExpectedAs } from "../core/transfer/imports.ts";
import { note } from "./terminal.ts";

export interface DataFlags {
  data?: string;
}

/** A parser for a numeric flag. */
export function numberFlag({
  min,
  max = Number.MAX_SAFE_INTEGER,
  whole = false,
}: {
  min: number;
  max?: number;
  whole?: boolean;
}): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= min && value <= max && (!whole || Number.isInteger(value))) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Expected a ${whole ? "whole " : ""}number ${range}.`);
  };
}

/** An unset shell variable must not make the current folder the data folder. */
export function folderFlag(text: string): string {
  if (text === "") throw new InvalidArgumentError("Expected a folder.");
  return text;
}

/** A parser for a flag that may repeat. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/**
 * The last value of a flag wins, so that a script can override its defaults. Beside flags that may repeat, a person may
 * mean these to add up too, and is told.
 */
export function noteRepeats(command: Command, names: string[]): void {
  for (const name of names) {
    let times = 0;
    command.on(`option:${name}`, () => {
      if (++times === 2) note(`--${name} takes one value, so only the last counts.`);
    });
  }
}

/** A tab is hard to type in a shell. */
const separatorFlag = (text: string): string => (text === "tab" || text === "\\t" ? "\t" : text);

export interface ReadFlags {
  encoding?: string;
  separator?: string;
  sheet?: string;
  headerRow?: number;
}

export const withReadFlags = (command: Command): Command =>
  command
    .optionsGroup("How to read the file:")
    .option("--encoding <name>", "for text that is not UTF-8, such as windows-1252")
    .option("--separator <character>", 'the character between cells, or "tab"', separatorFlag)
    .option("--sheet <name>", "the sheet of a workbook, or the key of a JSON file's array")
    .option(
      "--header-row <line>",
      "the line of the column names; 0 for none",
      numberFlag({ min: 0, max: 50, whole: true }),
    )
    .optionsGroup("Options:");

export const readOptionsOf = ({ encoding, separator, sheet, headerRow }: ReadFlags): ReadOptions => ({
  encoding,
  separator,
  sheet,
  header_row: headerRow,
});

export interface ModelFlags {
  model?: string;
  baseUrl?: string;
}

export const withModelFlags = (command: Command): Command =>
  command
    .option("--model <provider/name>", "the assistant's model")
    .option("--base-url <url>", "the address of the custom provider");

export interface BudgetFlags {
  budget?: number;
  budgetTokens?: number;
  budgetCalls?: number;
}

export const withBudgetFlags = (command: Command, spender = "it"): Command =>
  command
    .option(
      "--budget <usd>",
      `the most that ${spender} may spend, in US dollars`,
      numberFlag({ min: 0.000001, max: 1e9 }),
    )
    .option("--budget-tokens <n>", `the most that ${spender} may spend, in tokens`, numberFlag({ min: 1, whole: true }))
    .option(
      "--budget-calls <n>",
      `the most calls that ${spender} may make to models and apps`,
      numberFlag({ min: 1, whole: true }),
    );

export const budgetOf = ({ budget: usd, budgetTokens: tokens, budgetCalls: calls }: BudgetFlags): Budget | undefined =>
  (usd ?? tokens ?? calls) === undefined ? undefined : { usd, tokens, calls };

export const expectedAsOption = (): Option =>
  new Option(
    "--expected-as <how>",
    "whether an expected cell is the answer itself, a list of right answers, or an index into the choices",
  ).choices(ExpectedAs.options);
