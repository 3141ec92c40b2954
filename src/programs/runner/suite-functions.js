// @ts-check

/**
 * A suite as JSON can hold it: each app and scorer that is a function becomes what `replace` makes of it. A function in
 * any other place would be dropped without a word, so it throws.
 * @param {unknown} suite
 * @param {(fn: Function, path: string) => object} replace `path` is such as `targets.0.app`.
 * @returns {unknown}
 */
export function replaceFunctions(suite, replace) {
  /**
   * @param {unknown} value
   * @param {string} path
   * @returns {unknown}
   */
  function visit(value, path) {
    if (typeof value === "function") {
      if (/^(targets\.\d+\.app|judges\.\d+\.scorer)$/.test(path)) return replace(value, path);
      throw new Error(`${path || "The suite"} is a function. Only a target's app and a judge's scorer can be.`);
    }
    if (value instanceof Promise) throw new Error(`${path || "The suite"} is a promise. Await it.`);
    if (value instanceof RegExp) throw new Error(`${path} is a RegExp. Give it as a text.`);
    if (typeof value !== "object" || value === null || "toJSON" in value) return value;
    if (Array.isArray(value)) return value.map((each, index) => visit(each, `${path}.${index}`));
    const entries = Object.entries(value).map(([key, each]) => [key, visit(each, path ? `${path}.${key}` : key)]);
    return { ...usualName(value, path), ...Object.fromEntries(entries.filter(([, each]) => each !== undefined)) };
  }
  return visit(suite, "");
}

/**
 * A scorer such as `Levenshtein` names its judge. One that is written in place has only its field's name.
 * @param {object} judge
 * @param {string} path
 */
function usualName(judge, path) {
  const [, index] = /^judges\.(\d+)$/.exec(path) ?? [];
  if (index === undefined || !("scorer" in judge) || typeof judge.scorer !== "function") return {};
  const { name } = judge.scorer;
  return { name: name && name !== "scorer" ? name : `scorer_${Number(index) + 1}` };
}
