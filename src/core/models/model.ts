import { z } from "zod";

export const ModelName = z
  .string()
  .trim()
  .max(200)
  .regex(/^[\w-]+\/[^\s\p{Cc}]+$/u, "Expected a model as PROVIDER/NAME, such as openai/gpt-5-mini");

export const BaseUrl = z
  .string()
  .trim()
  .max(2000)
  .refine(
    isBaseUrl,
    "Expected an http or https address with no password, fragment or query other than api-version, such as http://localhost:8080/v1",
  );

function isBaseUrl(text: string): boolean {
  if (!/^https?:\/\/[^\s\p{Cc}?#]+(\?api-version=[\w.-]+)?$/iu.test(text) || !URL.canParse(text)) return false;
  const { username, password } = new URL(text);
  return username === "" && password === "";
}

/** Names a model. Anything with these fields will do, such as a run config. */
export interface ModelRef {
  /** `PROVIDER/NAME`. */
  model: string;
  /** Only for `custom`: the server to call instead of the one in the settings. */
  base_url?: string | null;
}

export function splitModelName(model: string): { provider: string; name: string } {
  const [provider = "", ...rest] = model.split("/");
  return { provider, name: rest.join("/") };
}

/** Only such a model takes a `base_url`. */
export const isCustom = (model: string): boolean => model.startsWith("custom/");

const Rate = z.number().min(0).max(1e6);

export const Price = z
  .object({
    input: Rate.describe("US dollars for a million input tokens."),
    output: Rate.describe("US dollars for a million output tokens, reasoning included."),
    cache_read: Rate.optional().describe("For input read from the provider's cache; by default as input."),
    cache_write: Rate.optional().describe("For input written to the provider's cache; by default as input."),
  })
  .meta({ id: "Price" });
export type Price = z.infer<typeof Price>;

export const Usage = z
  .object({
    input_tokens: z.number().int().describe("All input tokens, cached ones included."),
    output_tokens: z.number().int().describe("All output tokens, reasoning included."),
    cache_read_tokens: z.number().int().describe("Input tokens read from the provider's cache."),
    cache_write_tokens: z.number().int().describe("Input tokens written to the provider's cache."),
  })
  .meta({ id: "Usage" });
export type Usage = z.infer<typeof Usage>;
