import { parse } from "@babel/parser";
import type { Node, ObjectProperty, Statement } from "@babel/types";
import { messageOf } from "../../core/errors.ts";
import { type KeyPath, mistakeAt } from "./source.ts";

export interface CodeFile {
  lineOf(keys: KeyPath): number | undefined;
  /** The expression that a value of the default export is written as. Undefined where it is computed. */
  nodeAt(keys: KeyPath): Node | undefined;
}

function statementsOf(path: string, text: string): Statement[] {
  try {
    const plugins = /\.[cm]?ts$/i.test(path) ? (["typescript"] as const) : (["typescript", "jsx"] as const);
    return parse(text, { sourceType: "module", errorRecovery: true, plugins: [...plugins, "decorators"] }).program.body;
  } catch (error) {
    const [, problem = messageOf(error), line] = /^(.*?)\.? \((\d+):\d+\)$/s.exec(messageOf(error)) ?? [];
    throw mistakeAt({ path, lineOf: () => Number(line) }, [], `This is not valid code. ${problem}.`);
  }
}

const nameOf = ({ key }: ObjectProperty): string | undefined =>
  key.type === "Identifier" ? key.name : key.type === "StringLiteral" ? key.value : undefined;

/** Finds where a suite's values are written, through `defineSuite(…)` and the file's own constants. */
export function parseCode(path: string, text: string): CodeFile {
  const statements = statementsOf(path, text);
  const constants = new Map<string, Node>();
  for (const statement of statements) {
    const declaration = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    if (declaration?.type !== "VariableDeclaration") continue;
    for (const { id, init } of declaration.declarations)
      if (id.type === "Identifier" && init) constants.set(id.name, init);
  }

  function unwrap(node: Node, depth = 0): Node {
    let inner: Node | undefined;
    if (node.type === "TSAsExpression" || node.type === "TSSatisfiesExpression") inner = node.expression;
    else if (node.type === "Identifier") inner = constants.get(node.name);
    else if (node.type === "CallExpression" && node.callee.type === "Identifier" && node.callee.name === "defineSuite")
      [inner] = node.arguments;
    // Constants may name each other in a circle.
    return inner && depth < constants.size + 10 ? unwrap(inner, depth + 1) : node;
  }

  function childOf(node: Node, key: PropertyKey): Node | undefined {
    if (node.type === "ObjectExpression") {
      const properties = node.properties.filter((each) => each.type === "ObjectProperty");
      return properties.findLast((property) => nameOf(property) === String(key))?.value;
    }
    if (node.type !== "ArrayExpression") return undefined;
    const isShifted = node.elements.slice(0, Number(key) + 1).some((each) => each?.type === "SpreadElement");
    return (!isShifted && node.elements[Number(key)]) || undefined;
  }

  function nodeAt(keys: KeyPath): Node | undefined {
    const last = keys.at(-1);
    const parent = last === undefined ? undefined : nodeAt(keys.slice(0, -1));
    const node =
      last === undefined
        ? statements.find((each) => each.type === "ExportDefaultDeclaration")?.declaration
        : parent && childOf(parent, last);
    return node && unwrap(node);
  }

  const lineOf = (keys: KeyPath): number | undefined =>
    nodeAt(keys)?.loc?.start.line ?? (keys.length > 0 ? lineOf(keys.slice(0, -1)) : undefined);
  return { lineOf, nodeAt };
}
