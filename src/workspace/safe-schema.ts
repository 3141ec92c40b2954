import type { Ajv, Options, ValidateFunction } from "ajv";
import { LRUCache } from "lru-cache";
import { invalid, messageOf } from "../core/errors.ts";
import { canonicalJson, type JsonObject } from "../core/json.ts";
import { isTooDeep, MAX_JSON_DEPTH } from "../core/limits.ts";
import { inTurn } from "./in-turn.ts";
import { loadPatternCompiler } from "./safe-pattern.ts";
import { describeSchemaError } from "./schema-errors.ts";

const MAX_SCHEMA_LENGTH = 50_000;
/** Counted and not timed, so that a busy machine gives the same answer. */
const MAX_STEPS = 2_000_000;
const CHARACTERS_PER_STEP = 16;
const CACHED_VALIDATORS = 100;

/** Returns what is wrong with a value, or null if it fits. Throws a `UserError` where it runs out of steps. */
export type Validator = (value: unknown) => Promise<string | null>;
type Spend = (steps: number) => void;

const validators = new LRUCache<string, Validator>({ max: CACHED_VALIDATORS });

/**
 * Compiles a user's or an agent's JSON Schema. A few lines of `$ref` can take exponential time, so every keyword
 * draws on an allowance of steps.
 */
export async function compileSchema(schema: JsonObject, name = "The schema"): Promise<Validator> {
  const text = JSON.stringify(schema);
  if (text.length > MAX_SCHEMA_LENGTH) throw invalid(`${name} is over ${MAX_SCHEMA_LENGTH} characters. Shorten it.`);
  let validator = validators.get(text);
  if (!validator) {
    validator = await compile(schema).catch((error: unknown) => {
      throw invalid(`${name} is not a usable JSON Schema: ${messageOf(error).slice(0, 500)}`);
    });
    validators.set(text, validator);
  }
  return validator;
}

async function compile({ $schema, $async: _, ...schema }: JsonObject): Promise<Validator> {
  const Dialect = /draft-0\d/.test(String($schema))
    ? (await import("ajv")).Ajv
    : (await import("ajv/dist/2020.js")).Ajv2020;
  const syntax = syntaxCheckers.get(Dialect) ?? new Dialect({ strict: false, validateFormats: false });
  syntaxCheckers.set(Dialect, syntax);
  if (!syntax.validateSchema(schema)) throw new Error(describeSchemaError(syntax.errors?.[0]));

  let stepsLeft = 0;
  const spend: Spend = (steps) => {
    stepsLeft -= steps;
    if (stepsLeft < 0) throw new RangeError("Out of steps");
  };
  const ajv = new Dialect({ ...OPTIONS, code: { optimize: false, regExp: await meteredPatterns(spend) } });
  replaceUniqueItems(ajv, spend);
  await meterKeywords(ajv, spend);
  const validate: ValidateFunction = ajv.compile(schema);

  function problemWith(value: unknown): string | null {
    if (isTooDeep(value)) return `it is nested more than ${MAX_JSON_DEPTH} levels deep`;
    stepsLeft = MAX_STEPS;
    try {
      return validate(value) ? null : describeSchemaError(validate.errors?.at(-1));
    } catch (error) {
      // A schema that refers only to itself overflows the stack, which is a RangeError too.
      if (!(error instanceof RangeError)) throw error;
      throw invalid("Checking a value against the schema takes too many steps. Simplify the schema's references.");
    }
  }
  return (value) => inTurn(() => problemWith(value));
}

/** Compiling a dialect's own schema is slow, so it is done once. */
const syntaxCheckers = new Map<unknown, Ajv>();

const OPTIONS: Options = {
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  inlineRefs: false,
  ownProperties: true,
  logger: false,
};

async function meteredPatterns(spend: Spend): Promise<NonNullable<Options["code"]>["regExp"]> {
  const compilePattern = await loadPatternCompiler();
  const engine = (source: string) => {
    const pattern = compilePattern(source);
    return {
      test(text: string): boolean {
        spend(((text.length + 1) * pattern.programSize()) / CHARACTERS_PER_STEP);
        return pattern.test(text);
      },
      // Ajv tells patterns apart by this.
      toString: () => source,
    };
  };
  return Object.assign(engine, { code: "re2js" });
}

/** Ajv's own compares every pair. */
function replaceUniqueItems(ajv: Ajv, spend: Spend): void {
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    schemaType: "boolean",
    errors: false,
    validate(unique: boolean, values: unknown[]): boolean {
      if (!unique) return true;
      const texts = values.map(canonicalJson);
      for (const text of texts) spend(1 + text.length / 2);
      return new Set(texts).size === texts.length;
    },
  });
}

async function meterKeywords(ajv: Ajv, spend: Spend): Promise<void> {
  const { _ } = await import("ajv");
  const charge = (keywordSize: number, value: unknown): void => spend(keywordSize + sizeOf(value));
  for (const keyword of Object.keys(ajv.RULES.all)) {
    const definition = ajv.getKeyword(keyword);
    if (typeof definition !== "object" || !("code" in definition)) continue;
    const { code } = definition;
    definition.code = (context, ruleType) => {
      const { gen, schema, data } = context;
      gen.code(_`${gen.scopeValue("func", { ref: charge })}(${1 + sizeOf(schema)}, ${data})`);
      code.call(definition, context, ruleType);
    };
  }
}

function sizeOf(value: unknown): number {
  if (typeof value === "string") return value.length / CHARACTERS_PER_STEP;
  if (typeof value !== "object" || value === null) return 0;
  return Array.isArray(value) ? value.length : Object.keys(value).length;
}
