import { embeddedJson } from "../json-values.ts";
import { defineCheck, passIf } from "./define.ts";

export const containsJson = defineCheck({
  type: "contains_json",
  title: "Contains JSON",
  passesWhen: "the output has a JSON object or array in it",
  options: {},
  compile: () => (text) => passIf(embeddedJson(text).length > 0, "Contains JSON.", "Contains no JSON."),
});
