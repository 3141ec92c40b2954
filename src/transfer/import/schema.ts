import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { Mapping, MappingChoice } from "../../core/transfer/imports.ts";
import type { ItemInput } from "../../core/workspace/items.ts";
import { namesColumn, spelledValue } from "../../core/workspace/template.ts";
import { compileSchema } from "../../workspace/safe-schema.ts";
import type { Table } from "../read/open.ts";
import { isOwnExport } from "./mapping.ts";

/** A task's input schema, as it bears on a file. */
export interface InputSchema {
  /** Completes a choice with the columns that the schema names as the input, unless others are chosen. */
  map(choice: MappingChoice | undefined, complete: (choice: MappingChoice) => Mapping): Mapping;
  problemWith(input: ItemInput): Promise<string | null>;
}

export async function inputSchemaFor(table: Table, schema: JsonObject): Promise<InputSchema> {
  const validate = await compileSchema(schema);
  const properties = isJsonObject(schema.properties) ? schema.properties : {};
  const propertyOf = (column: string): string | undefined =>
    Object.hasOwn(properties, column) ? column : Object.keys(properties).find((name) => namesColumn(name, column));

  /** A spreadsheet holds only text, so a cell stands for what it spells where the schema wants something else. */
  function asMeant([column, value]: [string, unknown]): Array<[string, unknown]> {
    const name = propertyOf(column) ?? column;
    const property = properties[name];
    const types = isJsonObject(property) ? [property.type ?? "string"].flat() : ["string"];
    const isRequired = Array.isArray(schema.required) && schema.required.includes(name);
    if (value === "" && !isRequired) return [];
    return [[name, typeof value === "string" && !types.includes("string") ? spelledValue(value) : value]];
  }

  return {
    map(choice = {}, complete) {
      if (isOwnExport(table)) return complete(choice);
      const named = table.columns.filter(propertyOf);
      const mapping = complete({ ...choice, input: choice.input ?? (named.length > 0 ? named : undefined) });
      const [only = "", ...more] = mapping.input;
      const isLoneProperty = more.length === 0 && propertyOf(only) !== undefined;
      return isLoneProperty ? { ...mapping, input_as: "columns" } : mapping;
    },

    async problemWith(input) {
      if ((await validate(input)) === null) return null;
      return validate(isJsonObject(input) ? Object.fromEntries(Object.entries(input).flatMap(asMeant)) : input);
    },
  };
}

/** Returns a function that gives a warning for an expected output which no answer that fits the schema could equal. */
export async function expectedOutputChecker(schema: JsonObject): Promise<(expected: string) => Promise<string | null>> {
  const validate = await compileSchema(schema);
  return async (expected) => {
    const value = spelledValue(expected);
    const problem = await validate(value);
    // `12` also fits a schema that wants text.
    if (problem === null || (value !== expected && (await validate(expected)) === null)) return null;
    return `The expected output doesn't fit the task's output schema: ${problem}. It is kept as it is, so a judge that compares with it may fail right answers.`;
  };
}
