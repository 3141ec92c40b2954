import { fieldsOf, objectsOf, Schema, variantsOf } from "./json-schema.ts";
import { code, escapeText, groupBy, page, table } from "./markdown.ts";

/** Fields whose shape another page, or their own description, explains better than a table would. */
const EXPLAINED_ELSEWHERE: Record<string, string> = {
  input: "../workspace.md#items-and-splits",
  checks: "#built-in-judges",
  scores: "#score",
  system: "../suites.md#targets",
  prompt: "../suites.md#targets",
  rubric: "../suites.md#targets",
};

/** The manual's page of a suite's fields, from the JSON Schema that editors get. */
export function suitePage(jsonSchema: unknown): string {
  const root = Schema.parse(jsonSchema);
  /** The fields that get a section, by name. It grows while the sections are written. */
  const nested = new Map<string, Schema[]>();

  function typeOf(name: string, field: Schema): string {
    const text = [...new Set(variantsOf(field, root).map((variant) => kindOf(variant, root)))].join(", ");
    const objects = objectsOf(field, root);
    if (objects.length === 0) return text;
    const elsewhere = EXPLAINED_ELSEWHERE[name];
    if (!elsewhere && !nested.has(name)) nested.set(name, objects);
    return `[${text}](${elsewhere ?? `#${name}`})`;
  }

  const row = (name: string, field: Schema, required = false): string[] => [
    code(name) + (required ? " (required)" : ""),
    typeOf(name, field),
    escapeText(field.description ?? ""),
  ];

  const fieldTable = (fields: Array<[string, Schema]>, required: string[] = []): string =>
    table(
      ["Field", "Value", "Meaning"],
      fields.map(([name, field]) => row(name, field, required.includes(name))),
    );

  /** The section that first has each table, so that a later one can point there. */
  const tables = new Map<string, string>();

  /** An object of several forms is told apart by the field that each form requires. */
  const forms = (section: string, objects: Schema[]): string[] =>
    objects.flatMap((object) => {
      const text = fieldTable(fieldsOf(object), object.required);
      const earlier = tables.get(text);
      tables.set(text, earlier ?? section);
      return [
        objects.length > 1 ? `**With ${code(object.required?.[0] ?? "")}:**` : "",
        earlier ? `The same fields as under [${earlier}](#${earlier}).` : text,
      ];
    });

  /** Judges share most of their options, so each option is described once. */
  function builtInJudges(judges: Schema[]): string[] {
    const options = judges.flatMap((judge) =>
      fieldsOf(judge)
        .filter(([name]) => name !== "type")
        .map(([name, field]) => ({ name, field, judge: code(String(judge.properties?.type?.const)) })),
    );
    const alike = groupBy(options, ({ name, field }) => `${name} ${field.description}`);
    // Naming the many checks on each of their options would fill the page.
    const takersOf = (option: string): string =>
      options.flatMap(({ name, judge }) => (name === option ? [judge] : [])).join(", ");
    const families = new Map([
      [takersOf("name"), "All"],
      [takersOf("negate"), "Every check"],
    ]);
    return [
      "## Built-in judges",
      `These are the checks: ${takersOf("negate")}. [Judges](../judges.md) has examples.`,
      table(
        ["`type`", "Scores"],
        judges.map(({ properties }) => [
          code(String(properties?.type?.const)),
          escapeText(properties?.type?.description ?? ""),
        ]),
      ),
      table(
        ["Option", "Value", "Meaning", "Judges"],
        [...alike.values()].flatMap((group) => {
          const takers = group.map(({ judge }) => judge).join(", ");
          return group.slice(0, 1).map(({ name, field }) => [...row(name, field), families.get(takers) ?? takers]);
        }),
      ),
    ];
  }

  const blocks = [
    "# Suite fields",
    "Every field of `whetstone.yaml`, a `*.eval.yaml` and `defineSuite`. [Suites](../suites.md) has examples.",
    ...forms("suite-fields", [root]),
  ];
  for (const [name, objects] of nested) {
    const builtIn = objects.filter(({ properties }) => properties?.type?.const !== undefined);
    blocks.push(
      `## ${name}`,
      ...forms(
        name,
        objects.filter((object) => !builtIn.includes(object)),
      ),
    );
    if (builtIn.length > 0) blocks.push(...builtInJudges(builtIn));
  }
  return page(blocks);
}

function kindOf(schema: Schema, root: Schema): string {
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (values) return values.map((value) => code(String(value))).join(", ");
  if (!schema.items) return schema.type ?? "any";
  return `list of ${[...new Set(variantsOf(schema.items, root).map((item) => kindOf(item, root)))].join(" or ")}`;
}
