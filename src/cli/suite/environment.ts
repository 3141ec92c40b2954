import { isJsonObject } from "../../core/json.ts";
import { type KeyPath, mistakeAt, type SuiteSource } from "./source.ts";

const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^{}]*))?\}/g;

/** What differs from one machine to the next. Prompts and rows are left as they are written. */
const SETTINGS =
  /^(targets|judges)\.\d+\.(model|base_url|version|app|app\.(url|python)|(secrets|extra_headers)\.[^.]+)$/;

/** Fills in each `${NAME}` and `${NAME:-default}`, so that no secret needs to be in a repository. */
export function withVariables(source: SuiteSource, env: NodeJS.ProcessEnv): SuiteSource {
  function fill(value: unknown, keys: KeyPath): unknown {
    if (keys.length > 4 || keys[0] === "data") return value;
    if (Array.isArray(value)) return value.map((each, index) => fill(each, [...keys, index]));
    if (isJsonObject(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, fill(each, [...keys, key])]));
    }
    if (typeof value !== "string" || !SETTINGS.test(keys.join("."))) return value;
    return value.replace(VARIABLE, (_, name: string, fallback: string | undefined) => {
      const found = env[name] || fallback;
      if (found !== undefined) return found;
      throw mistakeAt(
        source,
        keys,
        `The environment variable ${name} is not set. Set it, or write \${${name}:-default}.`,
      );
    });
  }
  return { ...source, value: fill(source.value, []) };
}
