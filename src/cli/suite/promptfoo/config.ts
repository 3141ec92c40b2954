import { z } from "zod";
import { JsonObject } from "../../../core/json.ts";

// The parts of promptfoo's format that are read. Objects are loose, so that whatever else they hold can be named.

const oneOrMore = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((given) => (Array.isArray(given) ? given : [given]), z.array(schema));

export const Provider = z.preprocess(
  (given) => {
    if (typeof given === "string") return { id: given };
    // The older form has the id as its only key.
    const [[id, options] = [], other] = Object.entries(Object(given));
    return id !== "id" && !other ? { ...Object(options), id } : given;
  },
  z.looseObject({
    id: z.string(),
    label: z.string().optional(),
    config: JsonObject.nullish(),
    transform: z.string().optional(),
    prompts: z.array(z.string()).optional(),
  }),
);
export type Provider = z.infer<typeof Provider>;

export const Assertion = z.looseObject({
  type: z.string(),
  value: z.unknown().optional(),
  threshold: z.number().optional(),
  weight: z.number().optional(),
  config: JsonObject.optional(),
  transform: z.string().optional(),
  provider: Provider.optional(),
  assert: z.array(z.unknown()).optional(),
});
export type Assertion = z.infer<typeof Assertion>;

export const Test = z.looseObject({
  description: z.coerce.string().optional(),
  vars: z.union([JsonObject, z.string()]).nullish(),
  assert: z.array(Assertion).nullish(),
  threshold: z.number().optional(),
  metadata: JsonObject.optional(),
  options: z
    .looseObject({
      transform: z.string().optional(),
      prefix: z.string().optional(),
      suffix: z.string().optional(),
      provider: Provider.optional(),
      disableVarExpansion: z.boolean().optional(),
    })
    .optional(),
});
export type Test = z.infer<typeof Test>;

export const Prompt = z.union([
  z.string(),
  z.looseObject({ id: z.string().optional(), raw: z.string().optional(), label: z.string().optional() }),
]);

export const Config = z.looseObject({
  env: z.record(z.string(), z.coerce.string()).optional(),
  prompts: oneOrMore(Prompt).default(["{{prompt}}"]),
  providers: oneOrMore(z.unknown()).optional(),
  targets: oneOrMore(z.unknown()).optional(),
  tests: oneOrMore(z.unknown()).optional(),
  defaultTest: z.unknown().optional(),
  scenarios: oneOrMore(z.unknown()).optional(),
  evaluateOptions: z.looseObject({ repeat: z.number().optional(), maxConcurrency: z.number().optional() }).optional(),
});
export type Config = z.infer<typeof Config>;
