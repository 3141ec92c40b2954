import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import { invalid, messageOf } from "../../core/errors.ts";
import { readText } from "../text-file.ts";
import { type KeyPath, shownPath } from "./source.ts";

export interface YamlFile {
  text: string;
  document: Document;
  value: unknown;
  lineOf(keys: KeyPath): number | undefined;
}

/** Also reads JSON, which is YAML. */
export async function readYaml(path: string): Promise<YamlFile> {
  const text = await readText("suite", path);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const [error] = document.errors;
  if (error) throw invalid(`${shownPath(path)}:${lineAt(error.pos[0])}: This is not valid YAML. ${error.message}.`);

  function lineOf(keys: KeyPath): number | undefined {
    if (keys.length === 0) return 1;
    const parent = document.getIn(keys.slice(0, -1), true);
    // A nested value starts on the line after its key.
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(keys.at(-1)))?.key
      : document.getIn(keys, true);
    return isNode(node) && node.range ? lineAt(node.range[0]) : lineOf(keys.slice(0, -1));
  }

  try {
    return { text, document, value: document.toJS(), lineOf };
  } catch (error) {
    throw invalid(`${shownPath(path)}: This is not valid YAML. ${messageOf(error)}.`);
  }
}
