import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { publicData } from "./requirements.ts";

export const hanna = publicData("hanna");

/** The 960 stories that a model wrote, each with its ratings by people and by judges. */
export const hannaStories = () =>
  parse(readFileSync(join(hanna, "scores.csv")), { columns: true }).filter(({ system }) => system !== "Human");
