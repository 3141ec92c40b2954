/** For each label, in the prompt's order, the passages that describe it or are examples of it. */
export type Guidance = Map<string, string[]>;

const NAME = String.raw`[\p{L}\p{N}][\p{L}\p{N}_/&?-]*`;
const LABEL = `${NAME}(?: ${NAME}){0,2}`;
const MARKS = "[\"'`*]*";
const LEAD_IN = String.raw`\b(?:of|as|into|with|are|from|between|either)\b`;
/** `a, b or c`, after a word or mark that brings in a list. */
const SERIES = new RegExp(
  String.raw`(?:^|[:(\[]|${LEAD_IN})\s*(?!(?:\w+ ){0,2}${LEAD_IN} )` +
    String.raw`((?:${MARKS}${LABEL}${MARKS}(?:\s*[,|]\s*(?:or |and )?| or ))+${MARKS}${LABEL}${MARKS})(?=\s*(?:[.:;)\]]|$))`,
  "gimu",
);
const SEPARATOR = /\s*[,|]\s*(?:or |and )?| or /;
/** `- label`, `1. label: description`, or `label: description`. */
const ENTRY = new RegExp(
  String.raw`^(?<bullet>[-*•]\s+|\d+[.)]\s+|#+\s+)?${MARKS}(?<label>${LABEL})${MARKS}\s*(?:$|(?::|\s[-–—]\s)(?<text>.*))`,
  "u",
);
/** `example -> label`, or `Answer: label` on the line after its example. */
const EXAMPLE = /^(?<text>.*)(?:->|=>|→|:)\s*["'`*]*(?<label>[^"'`*]+?)["'`*.]*$/;
/** Longer lines are prose or data, and patterns are slow on them. */
const LONGEST_LINE = 5000;

const linesOf = (text: string): string[] => text.split("\n").map((line) => line.slice(0, LONGEST_LINE).trimEnd());
const bare = (label: string): string => label.replace(/^["'`*]+|["'`*]+$/g, "");

/** The longest list in the prompt: a series with commas, or lines with bullets. */
function labelsIn(prompt: string): string[] {
  const lines = linesOf(prompt);
  const bulleted = lines.flatMap((line) => {
    const { bullet, label } = ENTRY.exec(line)?.groups ?? {};
    return bullet && label && !bullet.startsWith("#") ? label : [];
  });
  const lists = [bulleted];
  for (const line of lines.filter((each) => !/^\s|^[-*•]\s/.test(each))) {
    for (const { index, 1: series = "" } of line.matchAll(SERIES)) {
      const describesLabel = lists.flat().some((label) => mentions(line.slice(0, index), label));
      if (!describesLabel) lists.push(series.split(SEPARATOR).map(bare));
    }
  }
  const [longest = []] = lists.map((list) => [...new Set(list)]).sort((a, b) => b.length - a.length);
  return longest.length > 1 ? longest : [];
}

export function guidanceIn(prompt: string): Guidance {
  const guidance: Guidance = new Map(labelsIn(prompt).map((label) => [label, []]));
  const byName = new Map([...guidance].map(([label, passages]) => [label.toLowerCase(), passages]));
  const passagesOf = (label = ""): string[] | undefined => byName.get(label.toLowerCase());
  /** Of the label under whose entry the line stands. */
  let section: string[] | undefined;
  let previous = "";

  for (const line of linesOf(prompt)) {
    const entry = ENTRY.exec(line)?.groups;
    const example = EXAMPLE.exec(line)?.groups;
    if (passagesOf(entry?.label)) {
      section = passagesOf(entry?.label);
      section?.push(entry?.text ?? "");
    } else if (example?.text !== undefined && passagesOf(example.label)) {
      passagesOf(example.label)?.push(/\S\s+\S/.test(example.text) ? example.text : previous);
    } else if (section && /^\s+\S/.test(line)) {
      section.push(line);
    } else {
      section = undefined;
      for (const sentence of line.split(/(?<=[.;])\s+/)) {
        const [named, other] = [...byName.keys()].filter((label) => mentions(sentence, label));
        if (named && !other) passagesOf(named)?.push(sentence);
      }
    }
    previous = line;
  }
  return guidance;
}

const spaced = (text: string): string =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_]+/gu, " ")
    .trim()} `;
const mentions = (sentence: string, label: string): boolean => spaced(sentence).includes(spaced(label));

/** Where the instructions and the input are one message, the input is its last paragraph, line or sentence. */
export function splitOffInput(message: string): { prompt: string; input: string } {
  // A last line such as "Label:" only invites the answer.
  const text = message
    .trim()
    .replace(/\n\p{L}+:$/u, "")
    .trimEnd();
  const cuts = [text.lastIndexOf("\n\n"), text.lastIndexOf("\n")];
  const sentenceEnds = [...text.slice(0, LONGEST_LINE).matchAll(/[.:] /g)].slice(0, 5).map(({ index }) => index + 1);
  const cut = [...cuts, ...sentenceEnds].find((at) => at > 0 && labelsIn(text.slice(0, at)).length > 0) ?? 0;
  return { prompt: text.slice(0, cut), input: text.slice(cut) };
}
