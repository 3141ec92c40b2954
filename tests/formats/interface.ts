import { readFileSync } from "node:fs";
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

async function commandsOf(path: string[] = []) {
  const { stdout } = await runCli([...path, "--help"]);
  const names = stdout.split("\nCommands:")[1]?.match(/(?<=^ {2})[a-z-]+(?=(\|[a-z-]+)? \[options\])/gm) ?? [];
  const inner = await Promise.all(names.map((name) => commandsOf([...path, name])));
  const own = path.length > 0 ? [[`whetstone ${path.join(" ")}`, stdout.match(/(?<=^ {2}(-\w, )?)--[a-z-]+/gm)]] : [];
  return [...own, ...inner.flat()];
}

/** What the TypeScript library exports, types included, what the Python package does, and a suite's fields. */
function librariesOf() {
  const read = (file: string) => readFileSync(file, "utf8");
  const index = read("src/library/index.ts");
  const listed = [...index.matchAll(/^export \{(.*?)\}/gms)].flatMap(([, names]) => names.match(/\b(?!type\b)\w+/g));
  const starred = [...index.matchAll(/^export (?:type )?\* from "(.*)"/gm)].flatMap(
    ([, file]) =>
      read(`src/library/${file}`).match(/(?<=^export (async )?(type|interface|function|const|class) )\w+/gm) ?? [],
  );
  const python = /__all__ = \[(.*?)\]/s.exec(read("python/src/whetstone/__init__.py"))[1].match(/\w+/g);
  return [
    ["TypeScript library", [...listed, ...starred]],
    ["Python package", python],
    ["Suite file", [...fieldsOf(JSON.parse(read("suite.schema.json")))]],
  ];
}

/** All that a script can rely on, as a list of words for each route, schema, command and library. */
export async function interfaceOf(app): Promise<Map<string, string[]>> {
  const { spec, operations } = await readSpec(app);
  const schemas = Object.entries(spec.components.schemas).map(([name, schema]) => [name, [...fieldsOf(schema)]]);
  const all = [...(await commandsOf()), ...librariesOf(), ...routesOf(operations), ...schemas];
  return new Map(all.map(([subject, words]) => [subject, [...new Set(words)]]));
}
