import { z } from "zod";
import type { JsonObject } from "../json.ts";
import { SuiteFile } from "./suite-file.ts";

/** For editors. Draft 7 is the one that all of them read. */
export const suiteSchema = (): JsonObject => ({
  title: "Whetstone suite",
  ...z.toJSONSchema(SuiteFile, { target: "draft-7", io: "input" }),
});
