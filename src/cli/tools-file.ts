import { type DescribedTool, parseTools } from "../core/agents/described-tools.ts";
import { invalid, messageOf } from "../core/errors.ts";
import { readText } from "./text-file.ts";

/** JSON is YAML, so one parser reads both. */
export async function readTools(path: string): Promise<DescribedTool[]> {
  const [text, { parse }] = await Promise.all([readText("tools", path), import("yaml")]);
  let value: unknown;
  try {
    value = parse(text);
  } catch (error) {
    throw invalid(`The tools file ${path} is neither JSON nor YAML: ${messageOf(error)}`);
  }
  return parseTools(value, `The tools file ${path}`);
}
