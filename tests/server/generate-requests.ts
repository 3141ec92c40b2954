import fc from "fast-check";

// None of these is an address, a provider or a program, so no request can reach past the test's own servers.
const ODD_TEXTS = [
  "",
  " ",
  "\u0000",
  "a\u0000b",
  "\ud800",
  "__proto__",
  "constructor",
  "%",
  "'; drop table items; --",
  "{{",
  "(a+)+$",
  "[",
  "\\",
  "-1",
  "1e999",
  "9".repeat(30),
  "é🙂",
  "x".repeat(3000),
];
const ODD_NUMBERS = [-1, 0, 0.5, 2 ** 31, 2 ** 53 - 1, 2 ** 63, -(2 ** 53), 1e308];
const nested = (depth: number) => (depth === 0 ? {} : { a: nested(depth - 1) });
const ODD_VALUES = [
  ...ODD_TEXTS,
  ...ODD_NUMBERS,
  null,
  true,
  [],
  [[]],
  [null],
  {},
  JSON.parse('{"__proto__":{"a":1}}'),
  { $ref: "#" },
  nested(200),
];

/** Arbitrary values that mostly fit a schema of the spec, with real ids, and here and there something that doesn't. */
export function nearlyValid(spec, known: Record<string, string>) {
  const odd = fc.constantFrom(...ODD_VALUES);
  const mostly = (usual, rarely) => fc.oneof({ weight: 7, arbitrary: usual }, { weight: 1, arbitrary: rarely });

  function fitting(schema, name: string, depth: number) {
    if (depth > 5) return fc.constant("text");
    if (schema.$ref) return fitting(spec.components.schemas[schema.$ref.split("/").at(-1)], name, depth + 1);
    const options = schema.anyOf ?? schema.oneOf;
    if (options) return fc.oneof(...options.map((option) => fitting(option, name, depth)));
    if (schema.const !== undefined || schema.enum) return fc.constantFrom(...(schema.enum ?? [schema.const]));
    switch (schema.type) {
      case "object": {
        const fields = Object.entries(schema.properties ?? {}).map(([field, inner]) => {
          const value = any(inner, field, depth + 1);
          return [
            field,
            schema.required?.includes(field) ? value : fc.oneof(fc.constant(undefined), fc.constant(undefined), value),
          ];
        });
        return fc.record(Object.fromEntries(fields));
      }
      case "array":
        return fc.array(any(schema.items ?? {}, name.replace(/s$/, ""), depth + 1), { minLength: 1, maxLength: 3 });
      case "integer":
      case "number":
        return mostly(fc.constantFrom(1, 2, 20), fc.constantFrom(...ODD_NUMBERS));
      case "boolean":
        return fc.boolean();
      case "null":
        return fc.constant(null);
      default:
        return known[name]
          ? mostly(fc.constant(known[name]), fc.constantFrom(...Object.values(known)))
          : mostly(fc.constant("some-text"), fc.constantFrom(...ODD_TEXTS));
    }
  }
  const any = (schema, name: string, depth: number) => mostly(fitting(schema, name, depth), odd);

  /** Requests for one operation, as `[path, init]`. */
  return ({ method, path, parameters, requestBody }) => {
    // `/api/run_configs/{id}` takes a `run_config_id`.
    const idName = `${path.match(/(\w+)s\/\{id\}/)?.[1]}_id`;
    const inUrl = {
      type: "object",
      properties: Object.fromEntries(parameters.map(({ name, schema }) => [name === "id" ? idName : name, schema])),
      required: parameters.filter(({ required }) => required).map(({ name }) => (name === "id" ? idName : name)),
    };
    const json = requestBody?.content["application/json"]?.schema;
    const text = json ? any(json, "", 0).map((value) => JSON.stringify(value)) : fc.constantFrom(...ODD_TEXTS);
    const body = requestBody
      ? mostly(text, fc.constantFrom("{", "[]", '{"unknown":1}', "\u0000"))
      : fc.constant(undefined);
    return fc.tuple(fitting(inUrl, "", 0), body).map(([fields, body]) => {
      const asText = (value) => (typeof value === "string" ? value.toWellFormed() : JSON.stringify(value));
      const rest = new Map(Object.entries(fields).filter(([, value]) => value !== undefined));
      const filled = path.replace(/\{(\w+)\}/g, (_, name) => {
        const field = name === "id" ? idName : name;
        const value = encodeURIComponent(asText(rest.get(field))) || "none";
        rest.delete(field);
        return value;
      });
      const query = new URLSearchParams(
        [...rest].flatMap(([name, value]) => [value].flat().map((one) => [name, asText(one)])),
      );
      return [`${filled}?${query}`, { method, body }];
    });
  };
}
