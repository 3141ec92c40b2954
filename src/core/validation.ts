import { z } from "zod";
import { clip, formatCount, plural } from "./format.ts";

/** What is wrong with one field of an input. */
export const FieldProblem = z.object({
  path: z.string().describe("The field, such as `budget.usd` or `items.2.input`. Empty for the input as a whole."),
  problem: z.string().describe("What is wrong with it, such as `Must be more than 0.`"),
  choices: z.array(z.string()).optional().describe("The values to choose from, where they depend on a file."),
});
export type FieldProblem = z.infer<typeof FieldProblem>;

export const ErrorBody = z
  .object({
    error: z
      .object({
        code: z.string().describe("The kind of failure, such as `not_found`."),
        message: z.string().describe("What went wrong and what to do."),
        fields: z.array(FieldProblem).optional().describe("Where the input was refused: the fields at fault."),
      })
      .describe("The failure."),
  })
  .meta({ id: "Error" });

const MAX_PROBLEMS = 5;
const MAX_NAME_LENGTH = 100;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  integer: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "an object",
  record: "an object",
};
const FORMAT_NAMES: Record<string, string> = {
  url: "a full address, such as https://example.com/path",
  email: "an email address",
  date: "a date, such as 2025-01-31",
  datetime: "a date and time, such as 2025-01-31T12:00:00Z",
};

const alternatives = new Intl.ListFormat("en-US", { type: "disjunction" });
const oneOf = (values: readonly unknown[]): string => alternatives.format(values.map((value) => quote(value)));
const quote = (value: unknown): string =>
  typeof value === "string" ? `"${clip(value, MAX_NAME_LENGTH)}"` : `${value}`;
const asSentence = (text: string): string => (/[.?!]$/.test(text) ? text : `${text}.`);

/** "text or a number", from the names that Zod and JSON Schema give to types. */
export const describeTypes = (types: string[]): string =>
  alternatives.format(new Set(types.map((type) => TYPE_NAMES[type] ?? type)));

/** A sentence that can stand under the field, or follow its name. A schema's own message takes precedence. */
function describeIssue(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined && issue.code !== "custom") return "Is required.";
  switch (issue.code) {
    case "invalid_type":
      return `Must be ${describeTypes([issue.expected])}.`;
    case "too_small":
      if (issue.minimum === 1 && !issue.exact && ["string", "array"].includes(issue.origin))
        return "Must not be empty.";
      return describeBound(issue, issue.minimum, issue.inclusive === false ? "more than" : "at least");
    case "too_big":
      return describeBound(issue, issue.maximum, issue.inclusive === false ? "less than" : "at most");
    case "not_multiple_of":
      return `Must be a multiple of ${issue.divisor}.`;
    case "invalid_format":
      return issue.format in FORMAT_NAMES ? `Must be ${FORMAT_NAMES[issue.format]}.` : "Is not in the right form.";
    case "invalid_value":
      return `Must be ${oneOf(issue.values)}.`;
    case "unrecognized_keys":
      return describeUnknownField(issue.keys[0], issue.inst);
    case "invalid_union":
      return Array.isArray(issue.options) ? `Must be ${oneOf(issue.options)}.` : describeClosestBranch(issue.errors);
    case "invalid_key":
      return `Is not allowed as a name. ${describeProblems(fieldProblems(issue), () => "It")}`;
    default:
      return "Is not valid.";
  }
}

function describeBound(
  { origin, exact }: { origin: string; exact?: boolean },
  bound: number | bigint,
  relation: string,
): string {
  const [limit, words] = [Number(bound), exact ? "exactly" : relation];
  if (origin === "string") return `Must have ${words} ${plural(limit, "character")}.`;
  if (origin === "array") return `Must have ${words} ${plural(limit, "entry", "entries")}.`;
  return `Must be ${words} ${Number.isInteger(limit) ? formatCount(limit) : limit}.`;
}

function describeUnknownField(name: string | undefined, schema: unknown): string {
  const known = schema instanceof z.ZodObject ? ` Its fields are: ${Object.keys(schema.shape).join(", ")}.` : "";
  return `Has no field ${quote(name)}.${known}`;
}

/** A value of the right type for one branch of a union was meant for that branch, so its problem is the useful one. */
function describeClosestBranch(branches: z.core.$ZodIssue[][]): string {
  const wantedTypes: string[] = [];
  for (const [first] of branches) {
    if (!first) continue;
    if (first.path.length > 0) return `Is not valid: ${describeProblems(fieldProblems({ issues: [first] }))}`;
    if (first.code !== "invalid_type") return first.message;
    wantedTypes.push(first.expected);
  }
  return wantedTypes.length > 0 ? `Must be ${describeTypes(wantedTypes)}.` : "Is not valid.";
}

// Global, so that it holds for every schema. The server and the API client both load this module.
z.config({ customError: describeIssue });

/** The first few problems of a failed parse. */
export const fieldProblems = ({ issues }: { issues: z.core.$ZodIssue[] }): FieldProblem[] =>
  issues.slice(0, MAX_PROBLEMS).map(({ path, message }) => ({
    path: path.map((key) => clip(String(key), MAX_NAME_LENGTH)).join("."),
    problem: asSentence(message),
  }));

/** "budget.usd must be more than 0." By default a field is named by its path, as a program or a file names it. */
export function describeProblems(problems: FieldProblem[], nameOf = (path: string): string => path): string {
  const sentences = problems.map(({ path, problem }) => {
    const name = nameOf(path);
    if (name === "") return problem;
    const continuesName = /^(Must|Is|Has) /.test(problem);
    return continuesName ? `${name} ${problem.charAt(0).toLowerCase()}${problem.slice(1)}` : `${name}: ${problem}`;
  });
  return sentences.join(" ");
}
