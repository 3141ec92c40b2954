import { merged, tellingWords, withWords } from "./rewrite.ts";

const BLOCK = /^(`{3,})\n([\s\S]*?)\n\1$/gm;
const CASE = /^<case>\nInput: ([\s\S]*?)\n(?:[\s\S]*?\n)?Expected output: (.*)$/gm;

/** The reply to the optimiser's request for a rewrite or a merger; undefined for any other text. */
export function reflectOn(request: string): string | undefined {
  const [prompt, other] = [...request.matchAll(BLOCK)].map(([, , text = ""]) => text);
  if (prompt === undefined || !/^You are (improving|shortening)/.test(request)) return undefined;
  const failures = [...request.matchAll(CASE)].map(([, input = "", expected = ""]) => ({ input, expected }));
  const words = tellingWords(failures, [...new Set(failures.map(({ expected }) => expected))]);
  const [reason, text] =
    other !== undefined && failures.length === 0
      ? ["I add the other version's lines.", merged(prompt, [other])]
      : words.size > 0
        ? [
            `I add the words that set these failures apart, for ${[...words.keys()].join(", ")}.`,
            withWords(prompt, words),
          ]
        : ["I'm a simulation, and can only add words that point to a label.", prompt];
  return `${reason}\n\n\`\`\`\n${text}\n\`\`\``;
}
