import { JsonObject } from "../../json.ts";
import { field } from "../fields.ts";
import { parseShallowJson } from "../json-values.ts";
import { defineCheck, passIf } from "./define.ts";
import { notJson } from "./valid-json.ts";

export const jsonSchema = defineCheck({
  type: "json_schema",
  title: "JSON Schema",
  passesWhen: "the output is JSON that fits the schema",
  options: { schema: field(JsonObject, "A JSON Schema.", { label: "Schema", control: "json_schema" }) },
  async compile({ schema }, { compileSchema }) {
    const validate = await compileSchema(schema);
    return async (text) => {
      const value = parseShallowJson(text);
      if (value === undefined) return notJson(text, "Does not fit the schema: it is not valid JSON");
      const problem = await validate(value);
      return passIf(problem === null, "Fits the schema.", `Does not fit the schema: ${problem}`);
    };
  },
});
