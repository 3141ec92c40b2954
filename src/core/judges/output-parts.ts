import { allSaidIn, passageText, toolStepsOf } from "../workspace/outputs.ts";
import { JudgeError, type Subject } from "./judge.ts";

/** What a judge can read beside an output's text. Each is null where the output has none. */
export const OUTPUT_PARTS = {
  context: ({ output }) => output.context?.map(passageText).join("\n\n") ?? null,
  tool_calls: ({ output }) => JSON.stringify(toolStepsOf(output)),
  metadata: ({ output }) => (output.metadata ? JSON.stringify(output.metadata) : null),
  cost_usd: ({ cost_usd }) => cost_usd?.toString() ?? null,
  latency_ms: ({ latency_ms }) => latency_ms?.toString() ?? null,
} satisfies Record<string, (subject: Subject) => string | null>;

export type OutputPart = keyof typeof OUTPUT_PARTS;

/** What a check reads. Null where the output has no such part. */
export const checkedPart = (subject: Subject, part: OutputPart | "answers"): string | null =>
  part === "answers" ? allSaidIn(subject.output) : OUTPUT_PARTS[part](subject);

export const isOutputPart = (name: string): name is OutputPart => Object.hasOwn(OUTPUT_PARTS, name);

/** A part that is missing is an error, since an empty one would pass a negated check. */
export function requirePart(subject: Subject, part: OutputPart | "answers"): string {
  const text = checkedPart(subject, part);
  if (text !== null) return text;
  throw new JudgeError(
    `The judge reads the output's ${part}, and this output has none. Run an app that returns it, or use another judge.`,
  );
}
