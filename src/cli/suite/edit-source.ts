import { isDeepStrictEqual } from "node:util";
import { isMap, isNode, isScalar, parse, parseDocument, stringify } from "yaml";
import type { KeyPath } from "./source.ts";

/** A text, or `{ text }` for one that would be taken for a path. */
type Value = string | { text: string };

/**
 * A file's text with one value set, and all else as it was written. Undefined where that can't be done safely. A key
 * that is missing goes before `neighbour`.
 */
export type SetValue = (text: string, keys: KeyPath, value: Value, neighbour: string) => string | undefined;

const splice = (text: string, start: number, end: number, middle: string): string =>
  text.slice(0, start) + (text.includes("\r\n") ? middle.replace(/\n/g, "\r\n") : middle) + text.slice(end);

const indentAt = (text: string, offset: number): string => " ".repeat(offset - text.lastIndexOf("\n", offset - 1) - 1);

export const setInYaml: SetValue = (text, keys, value, neighbour) => {
  const document = parseDocument(text, { merge: true });
  const parent = document.getIn(keys.slice(0, -1), true);
  if (!isMap(parent)) return undefined;
  const name = String(keys.at(-1));
  const pairNamed = (wanted: string) => parent.items.find(({ key }) => isScalar(key) && key.value === wanted);
  const { key, value: node } = pairNamed(name) ?? { key: pairNamed(neighbour)?.key };
  if (!isNode(key) || !key.range) return undefined;
  const [keyStart] = key.range;
  const indent = indentAt(text, keyStart);
  const separator = parent.flow ? ", " : `\n${indent}`;

  function edited(written: string): string {
    if (!isNode(node) || !node.range) return splice(text, keyStart, keyStart, `${name}: ${written}${separator}`);
    const [start, end] = node.range;
    // A block's range takes in its last line break.
    return splice(text, start, start + text.slice(start, end).trimEnd().length, written);
  }

  // Copied through JSON, so that an edit which would also change an alias of the value is found out.
  const wanted = JSON.parse(JSON.stringify(document.toJS()));
  Reflect.set(
    keys.slice(0, -1).reduce((inner, step) => inner[step], wanted),
    name,
    value,
  );
  const readsBack = (candidate: string): boolean => {
    try {
      return isDeepStrictEqual(parse(candidate, { merge: true, logLevel: "error" }), wanted);
    } catch {
      return false;
    }
  };
  const block = stringify({ [name]: value }, { lineWidth: 0 })
    .slice(name.length + 2, -1)
    .replace(/\n(?=.)/g, `\n${indent}`);
  const forms = typeof value === "string" && !parent.flow ? [block, JSON.stringify(value)] : [JSON.stringify(value)];
  return forms.map(edited).find(readsBack);
};

function literalOf(value: Value): string {
  if (typeof value !== "string") return `{ text: ${literalOf(value.text)} }`;
  return value.includes("\n") && !value.includes("\r")
    ? `\`${value.replace(/[\\`]|\$(?=\{)/g, "\\$&")}\``
    : JSON.stringify(value);
}

export async function codeEditor(path: string): Promise<SetValue> {
  const { parseCode } = await import("./syntax.ts");
  return (text, keys, value, neighbour) => {
    const { nodeAt } = parseCode(path, text);
    const node = nodeAt(keys);
    if (node) {
      const isLiteral =
        node.type === "StringLiteral" || (node.type === "TemplateLiteral" && node.expressions.length === 0);
      return isLiteral ? splice(text, node.start ?? 0, node.end ?? 0, literalOf(value)) : undefined;
    }
    const parent = nodeAt(keys.slice(0, -1));
    // What is spread in may have the key already.
    if (parent?.type !== "ObjectExpression" || parent.properties.some(({ type }) => type === "SpreadElement"))
      return undefined;
    const start = parent.properties[0]?.start;
    if (typeof start !== "number" || !nodeAt([...keys.slice(0, -1), neighbour])) return undefined;
    return splice(text, start, start, `${String(keys.at(-1))}: ${literalOf(value)}, `);
  };
}
