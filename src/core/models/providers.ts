import { z } from "zod";
import { Adaptation } from "./adaptations.ts";
import { ModelName, Price } from "./model.ts";

export const ProviderName = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,39}$/, "Expected up to 40 lower-case letters, digits, _ or -, starting with a letter")
  .describe("The provider's name, which stands before the slash in a model's name.");

/** A reasoning model may think for many minutes. */
export const DEFAULT_TIMEOUT_SECONDS = 900;
export const MAX_TIMEOUT_SECONDS = 86_400;

export const Provider = z
  .object({
    name: ProviderName,
    title: z.string().describe("Its name for people."),
    built_in: z.boolean().describe("False for an OpenAI-compatible server that the user added."),
    needs: z.enum(["key", "address", "none"]).describe("What it can't be called without."),
    base_url: z.string().nullable().describe("The address that is called."),
    default_base_url: z.string().nullable().describe("The provider's own address, if it has one."),
    key_source: z.enum(["settings", "environment"]).nullable().describe("Where its key is from; null if it has none."),
    key_variable: z.string().nullable().describe("The environment variable that its key is, or could be, read from."),
    max_concurrency: z.number().int().nullable().describe("Most calls in flight, from all jobs and conversations."),
    timeout_seconds: z.number().int().nullable().describe("The longest that one call may take; null for 900."),
    adaptations: z
      .array(Adaptation)
      .describe("How requests to its address are changed: learned from refusals, or set."),
    hints: z
      .object({
        address: z.string().optional().describe("What its address is."),
        example_address: z.string().optional().describe("What its address looks like."),
        key: z.string().optional().describe("Which credentials it takes."),
      })
      .describe("Help for setting it up, where it needs more than a key."),
    saved: z.boolean().describe("Whether anything is saved for it."),
    connected: z.boolean().describe("Whether the user has set it up, and it has what it needs."),
  })
  .meta({ id: "Provider" });
export type Provider = z.infer<typeof Provider>;

const ContextWindow = z.number().int().min(1).max(1e9);

export const AvailableModel = z
  .object({
    model: z.string().describe("The name to use, as PROVIDER/NAME."),
    price: Price.nullable().describe("Null where it is unknown; such a model needs a token budget."),
    context_window: z.number().int().nullable().describe("In tokens; null where it is unknown."),
  })
  .meta({ id: "AvailableModel" });
export type AvailableModel = z.infer<typeof AvailableModel>;

export const ModelOverride = z
  .object({
    model: ModelName.describe("The model, as PROVIDER/NAME."),
    price: Price.nullable().describe("Replaces the catalogue's price."),
    context_window: ContextWindow.nullable().describe("Replaces the window that the provider or the catalogue gives."),
  })
  .meta({ id: "ModelOverride" });
export type ModelOverride = z.infer<typeof ModelOverride>;
