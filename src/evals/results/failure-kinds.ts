import type { FailureDigest } from "../../core/evals/items.ts";

const MOST_CONFUSIONS = 15;
const MOST_REASONS = 8;
/** An LLM judge words each reason anew, and they would all be held. */
const MOST_REASONS_COUNTED = 1000;
/** A quoted text, which may have been clipped before its end, or a number. */
const VALUE = /"(?:[^"\\…]|\\.)*(?:"|…"?)|-?\b\d+(?:\.\d+)?/g;

type Example = FailureDigest["examples"][number];
type Labels = { expected: string; answered: string };

interface Kind<Name> {
  name: Name;
  count: number;
  examples: Example[];
}

/** Sorts failures into kinds: by the labels confused where answers are labels, and otherwise by the judge's reason. */
export function createFailureKinds(limit: number) {
  const itemsWith = new Map<string, number>();
  const byLabels = new Map<string, Kind<Labels | null>>();
  const byReason = new Map<string, Kind<string | null>>();

  function file<Name>(kinds: Map<string, Kind<Name>>, name: Name, example: Example): void {
    const key = JSON.stringify(name);
    const kind = kinds.get(key) ?? { name, count: 0, examples: [] };
    kinds.set(key, kind);
    if (kind.count++ < limit) kind.examples.push(example);
  }

  return {
    /** For every item, whether it failed or not. */
    countLabel(expected: string | null): void {
      if (expected !== null) itemsWith.set(expected, (itemsWith.get(expected) ?? 0) + 1);
    },

    addFailure(labels: Labels | null, example: Example): void {
      file(byLabels, labels, example);
      const reason = example.reason?.replace(VALUE, "…") ?? null;
      const counted = byReason.size < MOST_REASONS_COUNTED || byReason.has(JSON.stringify(reason));
      file(byReason, counted ? reason : null, example);
    },

    digest(): Pick<FailureDigest, "confusions" | "reasons" | "examples"> {
      const [labelKinds, reasonKinds] = [ranked(byLabels), ranked(byReason)];
      // An answer that only one item expects, such as a sum or a record, is no label.
      const confusions = labelKinds.flatMap(({ name, count }) =>
        name && (itemsWith.get(name.expected) ?? 0) > 1 ? { ...name, count } : [],
      );
      const reasons = reasonKinds.flatMap(({ name, count }) => (name && count > 1 ? { reason: name, count } : []));
      const aboutLabels = total(confusions) > total(labelKinds) / 2;
      return {
        confusions: confusions.slice(0, MOST_CONFUSIONS),
        reasons: reasons.slice(0, MOST_REASONS),
        examples: examplesOf(aboutLabels ? labelKinds : reasonKinds, limit),
      };
    },
  };
}

const ranked = <Name>(kinds: Map<string, Kind<Name>>): Array<Kind<Name>> =>
  [...kinds.values()].sort((a, b) => b.count - a.count);

const total = (kinds: Array<{ count: number }>): number => kinds.reduce((sum, { count }) => sum + count, 0);

/** A kind gets about the square root of its count: enough to show a frequent one's pattern, and room for the others. */
const examplesOf = (kinds: Array<Kind<unknown>>, limit: number): Example[] =>
  kinds
    .slice(0, limit)
    .flatMap(({ examples, count }, kind) =>
      examples.map((example, index) => ({ example, kind, index, priority: count / (index + 1) ** 2 })),
    )
    .sort((a, b) => b.priority - a.priority || a.index - b.index)
    .slice(0, limit)
    .sort((a, b) => a.kind - b.kind)
    .map(({ example }) => example);
