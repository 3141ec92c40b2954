import { z } from "zod";
import { Id } from "../ids.ts";
import { Name, Timestamp } from "../schemas.ts";
import { DEFAULT_PROPORTIONS } from "../workspace/tasks.ts";

export const Mask = z
  .strictObject({
    name: Name.describe("What it finds. A match is replaced by this name in square brackets."),
    pattern: z.string().min(1).max(2000).describe("A regular expression in RE2 syntax. Case is ignored."),
  })
  .meta({ id: "Mask" });
export type Mask = z.infer<typeof Mask>;

export const TraceSettings = z
  .object({
    retention_days: z.number().int().min(1).max(36_500).describe("A trace is deleted this long after it arrived."),
    retention_mib: z.number().int().min(1).max(10_000_000).describe("Beyond this size, the earliest are deleted."),
    held_back_percent: z.number().int().min(0).max(100).describe("The share of new traces that agents can't read."),
    masks: z.array(Mask).max(20).describe("Patterns that are replaced in new spans before they are stored."),
  })
  .meta({ id: "TraceSettings" });
export type TraceSettings = z.infer<typeof TraceSettings>;

export const DEFAULT_TRACE_SETTINGS: TraceSettings = {
  retention_days: 30,
  retention_mib: 2048,
  held_back_percent: DEFAULT_PROPORTIONS.test,
  masks: [],
};

/** Offered in the settings. None is on until someone chooses it. */
export const COMMON_MASKS: Mask[] = [
  { name: "email", pattern: String.raw`[\pL\d._%+-]+@[\pL\d-]+(?:\.[\pL\d-]+)+` },
  { name: "card number", pattern: String.raw`\b\d(?:[ -]?\d){12,18}\b` },
  {
    name: "phone number",
    pattern: String.raw`\+\d(?:[ ().-]{0,2}\d){7,14}|(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b`,
  },
  { name: "secret key", pattern: String.raw`\b(?:sk|pk|rk|ghp|xox[abp])[-_][\w-]{16,}|\bBearer [\w.~+/=-]{16,}` },
];

export const TraceKey = z
  .object({
    id: Id.describe("The key's id."),
    project_id: Id.describe("The project that its traces go to."),
    name: z.string().describe("What it is for."),
    last_characters: z.string().describe("The end of the key, to tell it from others."),
    created_at: Timestamp,
  })
  .meta({ id: "TraceKey" });
export type TraceKey = z.infer<typeof TraceKey>;
