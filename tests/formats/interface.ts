import { readSpec } from "../server/spec.ts";
import { runCli } from "../support/process.ts";

export const RELEASED_INTERFACE = "tests/fixtures/interface.txt";

/** The dotted paths of a schema's fields, with the values that they may have. A named schema is listed by itself. */
function* fieldsOf(schema, path = "") {
  for (const value of schema.enum ?? (schema.const === undefined ? [] : [schema.const])) yield `${path}=${value}`;
  for (const inner of [schema.items ?? [], schema.anyOf ?? [], schema.oneOf ?? []].flat()) yield* fieldsOf(inner, path);
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const inner = path ? `${path}.${name}` : name;
    yield inner;
    yield* fieldsOf(field, inner);
  }
}

const jsonOf = (body) => body?.content["application/json"]?.schema ?? {};

function* routesOf(operations) {
  for (const { operationId, method, path, parameters, requestBody, responses } of operations) {
    const body = jsonOf(requestBody);
    const properties = Object.fromEntries(parameters.map(({ name, schema }) => [name, schema]));
    const required = [...parameters.filter((it) => it.required).map(({ name }) => name), ...(body.required ?? [])];
    const [[status, success]] = Object.entries(responses);
    const route = `${operationId} ${method} ${path} ${status}`;
    yield [`${route} takes`, [...fieldsOf({ properties }), ...fieldsOf(body)]];
    yield [`${route} gives`, [jsonOf(success).$ref?.split("/").at(-1) ?? [], ...fieldsOf(jsonOf(success))].flat()];
    yield [`${route} needs`, required];
  }
}

async function commandsOf() {
  const names = (await runCli(["--help"])).stdout.match(/(?<=^ {2})[a-z-]+(?= \[options\])/gm);
  const flagsOf = async (name) => (await runCli([name, "--help"])).stdout.match(/(?<=^ {2}(-\w, )?)--[a-z-]+/gm);
  return Promise.all(names.map(async (name) => [`whetstone ${name}`, await flagsOf(name)]));
}

/** All that a script can rely on, as a list of words for each route, schema and command. */
export async function interfaceOf(app): Promise<Map<string, string[]>> {
  const { spec, operations } = await readSpec(app);
  const schemas = Object.entries(spec.components.schemas).map(([name, schema]) => [name, [...fieldsOf(schema)]]);
  const all = [...(await commandsOf()), ...routesOf(operations), ...schemas];
  return new Map(all.map(([subject, words]) => [subject, [...new Set(words)]]));
}
