import { z } from "zod";

/** The keywords that the reference reads. */
export const Schema = z.object({
  $ref: z.string().optional(),
  type: z.string().optional(),
  description: z.string().optional(),
  const: z.unknown().optional(),
  enum: z.array(z.unknown()).optional(),
  required: z.array(z.string()).optional(),
  get properties() {
    return z.record(z.string(), Schema).optional();
  },
  get definitions() {
    return z.record(z.string(), Schema).optional();
  },
  get items() {
    return Schema.optional();
  },
  get allOf() {
    return z.array(Schema).optional();
  },
  get anyOf() {
    return z.array(Schema).optional();
  },
  get oneOf() {
    return z.array(Schema).optional();
  },
});
export type Schema = z.infer<typeof Schema>;

/** Each form that a value may take, with references followed and unions flattened. */
export function variantsOf(schema: Schema, root: Schema): Schema[] {
  const named = schema.$ref && root.definitions?.[schema.$ref.replace("#/definitions/", "")];
  const inner = named ? [named] : (schema.allOf ?? schema.anyOf ?? schema.oneOf);
  return inner ? inner.flatMap((variant) => variantsOf(variant, root)) : [schema];
}

/** The forms that have fields, also those inside a list. */
export const objectsOf = (schema: Schema, root: Schema): Schema[] =>
  variantsOf(schema, root).flatMap((variant) =>
    variant.items ? objectsOf(variant.items, root) : variant.properties ? [variant] : [],
  );

export const fieldsOf = (schema: Schema): Array<[name: string, field: Schema]> =>
  Object.entries(schema.properties ?? {});
