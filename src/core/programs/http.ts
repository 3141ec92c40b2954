import { z } from "zod";
import { JsonObject } from "../json.ts";
import { TimeoutSeconds } from "./timeout.ts";

/** A placeholder may stand in the path or the query only, so that no item chooses who is sent the secrets. */
const ADDRESS = /^https?:\/\/[^\s\p{Cc}/\\?#{}@]+([/?][^\p{Cc}#]*)?$/iu;

export const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

const Path = z
  .string()
  .trim()
  .max(500)
  .regex(/^[^[\]]*(\[(-?\d+|\*)\][^[\]]*)*$/, "Expected a path such as choices[0].message.content or sources[*].text");

export const AnswerPaths = z
  .strictObject({
    output: Path.optional().describe("Where the output is, such as `choices[0].message.content`. `$` is all of it."),
    context: Path.optional().describe("Where the retrieved passages are, such as `sources[*].text`."),
    tool_calls: Path.optional().describe("Where the tool calls are."),
    usage: Path.optional().describe("Where the counts of tokens are."),
    cost_usd: Path.optional().describe("Where the cost in US dollars is."),
    metadata: Path.optional().describe("Where anything else worth keeping is."),
  })
  .meta({ id: "AnswerPaths" });
export type AnswerPaths = z.infer<typeof AnswerPaths>;

export const HttpProgram = z
  .strictObject({
    type: z.literal("http").describe("An HTTP endpoint."),
    url: z
      .string()
      .trim()
      .max(4000)
      .refine(
        (url) => ADDRESS.test(url) && URL.canParse(url),
        "Expected an http or https address with no password or fragment, and no placeholder in its host, such as http://localhost:3000/answer",
      )
      .describe("Its address. Placeholders in the path and the query are filled in, encoded."),
    method: z.enum(["POST", "GET", "PUT", "PATCH"]).optional().describe("POST by default."),
    headers: z
      .record(
        z.string().regex(/^[\w!#$%&'*+.^`|~-]{1,200}$/, "Expected a header's name, such as X-Tenant"),
        z.string().max(10_000).regex(HEADER_VALUE, "A header can hold only Latin characters, on one line"),
      )
      .optional()
      .describe("Its headers. A credential that is written here is moved to the secrets."),
    body: z
      .union([z.string().max(1_000_000), JsonObject, z.array(z.unknown())])
      .optional()
      .describe(
        "A template with {{input}}, {{COLUMN}}, {{prompts.NAME}}, {{secrets.NAME}}, {{session_id}} or {{messages}}. By default `{input, prompts}`.",
      ),
    answer: AnswerPaths.optional().describe(
      "Paths into its JSON answer. Without one for `output`, each is by default the field of that name.",
    ),
    timeout_seconds: TimeoutSeconds,
    max_concurrency: z.number().int().min(1).max(1000).optional().describe("Most calls at once, from all jobs."),
  })
  .meta({ id: "HttpProgram" });
export type HttpProgram = z.infer<typeof HttpProgram>;
