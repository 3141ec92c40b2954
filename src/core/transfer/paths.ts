/** A key, a place in a list (from its end if negative), or null for every entry of a list. */
export type PathStep = string | number | null;

/** The steps of `.text`, `[0].content`, `["a.b"]` or `[].title`. Undefined for anything else. */
export function parseSteps(text: string): PathStep[] | undefined {
  const step = /\.([^.[\]]+)|\[(-?\d+)\]|\[\*?\]|\[(?:"([^"]*)"|'([^']*)')\]/y;
  const steps: PathStep[] = [];
  while (step.lastIndex < text.length) {
    const match = step.exec(text);
    if (!match) return undefined;
    const [, key, index, doubleQuoted, singleQuoted] = match;
    steps.push(index === undefined ? (key ?? doubleQuoted ?? singleQuoted ?? null) : Number(index));
  }
  return steps;
}

/** A path that leaves one of the columns, as that column and the steps from it. A column's name may have dots itself. */
export function splitPath(
  path: string,
  findRoot: (name: string) => string | undefined,
): { root: string; rest: string; steps: PathStep[] } | undefined {
  for (const { index } of [...path.matchAll(/[.[]/g)].reverse()) {
    const [root, rest] = [findRoot(path.slice(0, index)), path.slice(index)];
    const steps = root === undefined ? undefined : parseSteps(rest);
    if (root !== undefined && steps) return { root, rest, steps };
  }
  return undefined;
}

/** What a prompt calls a path: its last key, so `question` for `inputs.question`. */
export function lastKeyOf(path: string): string {
  const keys = parseSteps(`.${path}`)?.filter((step) => typeof step === "string");
  return keys?.findLast((key) => !/^\d+$/.test(key)) ?? path;
}
