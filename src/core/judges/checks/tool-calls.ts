import { z } from "zod";
import { isSubset, type NamedCall, parseCalls } from "../../agents/tool-calls.ts";
import { clip, plural } from "../../format.ts";
import { canonicalJson } from "../../json.ts";
import { field, LongText } from "../fields.ts";
import type { CheckResult } from "../judge.ts";
import { defineCheck, fail, quote } from "./define.ts";
import { callsMade } from "./tool-use.ts";

const MOST_EXPECTED = 100;
const CALLS_SHOWN = 5;
const NAMES = /^[\w.-]+([,;\n][ \r]*[\w.-]+)*$/;

const options = {
  value: field(
    LongText.optional(),
    'The calls, as JSON such as [{"name": "search", "arguments": {"q": "x"}}] or as names with commas. By default the item\'s expected output.',
    {
      label: "Expected calls",
      control: "multiline",
      hint: 'JSON such as [{"name": "search", "arguments": {"q": "x"}}], or names with commas. [] expects no call.',
      defaultsToExpected: true,
    },
  ),
  arguments: field(
    z.enum(["equal", "subset", "ignore"]).optional(),
    "As JSON, arguments must be `equal` (the default), or have the expected ones as a `subset`.",
    {
      label: "Arguments",
      choices: { equal: "Equal to the expected", subset: "At least the expected", ignore: "Not checked" },
    },
  ),
  any_order: field(z.boolean().optional(), "The calls may come in any order.", { label: "In any order" }),
  allow_other_calls: field(z.boolean().optional(), "Calls beside the expected ones pass.", {
    label: "Allow other calls too",
  }),
  text_means_no_call: field(z.boolean().optional(), "An expected output that is not JSON calls expects no call.", {
    label: "An expected text means no call",
  }),
};

type Options = z.output<z.ZodObject<typeof options>>;
type Fits = (wanted: NamedCall, made: NamedCall) => boolean;

export const toolCalls = defineCheck({
  type: "tool_calls",
  title: "Tool calls match",
  passesWhen: "the model or the app made the expected tool calls: their names, arguments and order",
  options,
  needsExpected: () => true,
  problemWithExpected(expected, source, spec) {
    const calls = expectedCalls(expected, spec);
    if (!calls) {
      return `The tool_calls check needs a list of calls as ${source}, which is ${quote(expected)}. Write it like [{"name": "search", "arguments": {"q": "x"}}], or set text_means_no_call.`;
    }
    return calls.length > MOST_EXPECTED ? `The tool_calls check takes at most ${MOST_EXPECTED} expected calls.` : null;
  },
  compile: (spec) => (_text, expected, subject) =>
    compareCalls(expectedCalls(expected, spec) ?? [], callsMade(subject), spec),
});

function expectedCalls(expected: string, { text_means_no_call }: Options): NamedCall[] | undefined {
  const calls = parseCalls(expected);
  if (calls || text_means_no_call) return calls ?? [];
  return NAMES.test(expected.trim())
    ? expected
        .split(/[,;\n]/)
        .map((name) => ({ name: name.trim() }))
        .filter(({ name }) => name)
    : undefined;
}

function compareCalls(wanted: NamedCall[], made: NamedCall[], spec: Options): CheckResult {
  const fits: Fits = (call, other) =>
    call.name === other.name &&
    (call.arguments === undefined ||
      spec.arguments === "ignore" ||
      (spec.arguments === "subset"
        ? isSubset(call.arguments, other.arguments)
        : canonicalJson(call.arguments) === canonicalJson(other.arguments)));

  const partners = pairUp(wanted, made, fits);
  const missing = wanted.filter((call) => ![...partners.values()].includes(call));
  const others = made.filter((call) => !partners.has(call));
  if (missing.length > 0) {
    const instead = others.length > 0 ? `Called ${show(others)}.` : made.length === 0 ? "Called no tool." : "";
    return fail(`Did not call ${show(missing)}. ${instead}`.trim());
  }
  if (others.length > 0 && !spec.allow_other_calls) {
    return fail(`Made ${plural(others.length, "call")} too many: ${show(others)}.`);
  }
  if (!spec.any_order && !isInOrder(wanted, made, fits)) {
    return fail(`The order is wrong: ${show(made)}, and not ${show(wanted)}.`);
  }
  return { passed: true, reason: `Called ${show(made) || "no tool"}.` };
}

/**
 * Gives as many expected calls as possible a made call of their own. Taking the first that fits would not do: a loose
 * expectation could take the only call that fits a strict one, and so has to make way.
 */
function pairUp(wanted: NamedCall[], made: NamedCall[], fits: Fits): Map<NamedCall, NamedCall> {
  const fitting = new Map(wanted.map((call) => [call, made.filter((other) => fits(call, other))]));
  const partners = new Map<NamedCall, NamedCall>();
  function place(call: NamedCall, tried: Set<NamedCall>): boolean {
    for (const other of fitting.get(call) ?? []) {
      if (tried.has(other)) continue;
      tried.add(other);
      const holder = partners.get(other);
      if (holder && !place(holder, tried)) continue;
      partners.set(other, call);
      return true;
    }
    return false;
  }
  for (const call of wanted) place(call, new Set());
  return partners;
}

function isInOrder(wanted: NamedCall[], made: NamedCall[], fits: Fits): boolean {
  let found = 0;
  for (const call of made) {
    const next = wanted[found];
    if (next && fits(next, call)) found++;
  }
  return found === wanted.length;
}

function show(calls: NamedCall[]): string {
  const shown = calls
    .slice(0, CALLS_SHOWN)
    .map(({ name, arguments: given }) => (given === undefined ? name : `${name}(${clip(canonicalJson(given), 200)})`));
  return `${shown.join(", ")}${calls.length > CALLS_SHOWN ? ` and ${calls.length - CALLS_SHOWN} more` : ""}`;
}
