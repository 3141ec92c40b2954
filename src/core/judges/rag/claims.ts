import { z } from "zod";
import type { Score, Verdict } from "../../evals/scores.ts";
import type { Claim } from "../../evals/verdict-details.ts";
import { oneLine, plural } from "../../format.ts";
import { allSaidIn, type Passage, passageText } from "../../workspace/outputs.ts";
import { fillTemplate, parseTemplate } from "../../workspace/template.ts";
import { inFrames, showInput } from "../frames.ts";
import { type AskModel, JudgeError, type Scorer, type Subject, sharesOf } from "../judge.ts";
import checkPrompt from "../prompts/check-claims.md?raw";
import splitPrompt from "../prompts/split-claims.md?raw";
import { askAndRead, finalObject, NO_OBJECT, objectSchema, type Question } from "../replies.ts";
import { passagesOf, problemWithPassages, questionOf, requirePassages } from "./passages.ts";

const CHECK_PROMPT = parseTemplate(checkPrompt);
/** So that the verdicts fit the judge's usual output limit. More claims take more calls. */
const CLAIMS_PER_CALL = 15;
const MOST_CLAIMS = 150;

const Claims = z.object({ claims: z.array(z.string()) });
const Support = z.object({ reason: z.string().catch(""), supported: z.union([z.boolean(), z.stringbool()]) });

function splitQuestion({ item, output }: Subject, column: string | undefined): Question<string[]> {
  const text = inFrames([
    ["input", showInput(questionOf(item, column))],
    ["output", allSaidIn(output)],
  ]);
  return {
    prompt: {
      messages: [
        { role: "system", text: splitPrompt },
        { role: "user", text },
      ],
      schema: objectSchema({ claims: { type: "array", items: { type: "string" } } }),
    },
    shape: '{"claims": ["...", "..."]}',
    read(reply) {
      const claims = Claims.safeParse(finalObject(reply.text, ["claims"], output.text)?.answer).data?.claims;
      if (!claims) return { problem: 'it holds no JSON object with a list of texts in "claims".' };
      return { verdict: [...new Set(claims.map(oneLine))].filter(Boolean) };
    },
  };
}

/** Each claim has a field of its own, so that a schema can demand them all, and none is matched to another's verdict. */
function checkQuestion(claims: string[], passages: Passage[]): Question<Claim[]> {
  const numbers = claims.map((_, index) => String(index + 1));
  const shape = `{${numbers.map((number) => `"${number}": {"reason": "...", "supported": ...}`).join(", ")}}`;
  const text = inFrames([
    ["context", passages.map(passageText).join("\n\n")],
    ["claims", claims.map((claim, index) => `${index + 1}. ${claim}`).join("\n")],
  ]);
  const entry = objectSchema({ reason: { type: "string" }, supported: { type: "boolean" } });
  return {
    prompt: {
      messages: [
        { role: "system", text: fillTemplate(CHECK_PROMPT, { shape }) },
        { role: "user", text },
      ],
      schema: objectSchema(Object.fromEntries(numbers.map((number) => [number, entry]))),
    },
    shape,
    read(reply) {
      const final = finalObject(reply.text, ["supported"], text);
      if (!final) return NO_OBJECT;
      const checked: Claim[] = [];
      for (const [index, claim] of claims.entries()) {
        const support = Support.safeParse(final.answer[index + 1]).data;
        if (!support) return { problem: `claim ${index + 1} has no entry with "supported" as true or false.` };
        checked.push({ claim, ...support });
      }
      return { verdict: checked };
    },
  };
}

async function checkAll(claims: string[], passages: Passage[], ask: AskModel): Promise<Claim[]> {
  if (passages.length === 0)
    return claims.map((claim) => ({ claim, supported: false, reason: "Nothing was retrieved." }));
  if (claims.length > MOST_CLAIMS) {
    throw new JudgeError(
      `The judge found ${claims.length} claims, and checks at most ${MOST_CLAIMS}. Judge shorter outputs.`,
    );
  }
  const checked: Claim[] = [];
  while (checked.length < claims.length) {
    const next = claims.slice(checked.length, checked.length + CLAIMS_PER_CALL);
    checked.push(...(await askAndRead(ask, checkQuestion(next, passages))));
  }
  return checked;
}

function verdictOn(claims: Claim[], scores: Score[]): Verdict {
  if (claims.length === 0) return { scores: sharesOf(scores, 1), reason: "The output makes no claims." };
  const unsupported = claims.filter(({ supported }) => !supported);
  const supported = claims.length - unsupported.length;
  const lines = unsupported.map(({ claim, reason }) => `Unsupported: ${claim}${reason && ` (${oneLine(reason)})`}`);
  return {
    scores: sharesOf(scores, supported / claims.length),
    reason: [`The passages support ${supported} of ${plural(claims.length, "claim")}.`, ...lines].join("\n"),
    details: { claims },
  };
}

/** One call splits the output into claims without seeing the passages, and the next checks each claim against them. */
export const claimsJudge = (scores: Score[], column: string | undefined): Scorer => ({
  problemWith: (item) => problemWithPassages(item, column),
  // The claims are not known yet, so the output stands in for them.
  prompts: (subject) => [
    splitQuestion(subject, column).prompt,
    checkQuestion([subject.output.text], passagesOf(subject, column) ?? []).prompt,
  ],
  alsoReads: (subject) => [passagesOf(subject, column)?.length ?? null],
  async score(subject, ask) {
    const passages = requirePassages(subject, column);
    const claims = allSaidIn(subject.output).trim() === "" ? [] : await askAndRead(ask, splitQuestion(subject, column));
    return verdictOn(await checkAll(claims, passages, ask), scores);
  },
});
