import { invalid } from "../../core/errors.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { JUDGE_TYPES, judgeKind } from "../../core/judges/index.ts";

const PREFIX = "judge.";
const KINDS = JUDGE_TYPES.filter((type) => type !== "imported");

/** The kind of judge that a name such as `judge.llm` asks about; undefined for any other name. */
export function judgeNamed(name: string): ReturnType<typeof judgeKind> | undefined {
  if (!name.startsWith(PREFIX)) return undefined;
  const type = KINDS.find((kind) => PREFIX + kind === name);
  if (type) return judgeKind(type);
  throw invalid(`There is no such kind of judge. They are: ${KINDS.join(", ")}.`);
}

const OUTLINE = {
  type: "object",
  description: `{"type": KIND, …its options}. describe_operation shows those, given a name such as "${PREFIX}llm".`,
  kinds: Object.fromEntries(KINDS.map((type) => [type, judgeKind(type).schema.shape.type.description])),
};

/** The options of every kind of judge together would not fit a small window, so a schema only lists the kinds. */
export function withJudgesOutlined(schema: JsonObject): JsonObject {
  const { $defs, ...root } = schema;
  if (!isJsonObject($defs) || !($defs.JudgeSpec || $defs.SingleJudge)) return schema;
  const all: JsonObject = { ...$defs, JudgeSpec: OUTLINE, SingleJudge: OUTLINE };
  const used: JsonObject = {};
  function keepUsedBy(part: unknown): void {
    for (const [, name = ""] of JSON.stringify(part).matchAll(/"#\/\$defs\/(\w+)"/g)) {
      if (name in used) continue;
      used[name] = all[name];
      keepUsedBy(all[name]);
    }
  }
  keepUsedBy(root);
  return { ...root, $defs: used };
}
