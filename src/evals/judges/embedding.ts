import type { Score } from "../../core/evals/scores.ts";
import { type JudgedItem, requireBounded, sharesOf } from "../../core/judges/judge.ts";
import { lacksExpected } from "../../core/judges/similarity/define.ts";
import { cosine, type EmbeddingJudge } from "../../core/judges/similarity/embedding.ts";
import { acceptedAnswers } from "../../core/workspace/items.ts";
import { embeddingRequest, estimateInputTokens, type ModelInfo } from "../../models/index.ts";
import type { Judge } from "../executor/steps.ts";
import { keyOf } from "../targets/model.ts";

/** Providers refuse an empty text. */
const answersOf = (item: JudgedItem): string[] => acceptedAnswers(item).filter((answer) => answer.trim() !== "");

/** Scores an output by the nearest of the item's right answers. A negative cosine counts as 0. */
export function embeddingJudge(spec: EmbeddingJudge, model: ModelInfo, scores: Score[]): Judge {
  requireBounded(scores, "The embedding_similarity judge");
  const identity = keyOf("embedding", model.endpoint, model.model, scores);

  return {
    models: [model],
    problemWith: (item) => (answersOf(item).length > 0 ? null : lacksExpected(spec.type)),
    plan({ item, output: { text } }) {
      const answers = answersOf(item);
      if (text.trim() === "") {
        return { type: "local", run: async () => ({ scores: sharesOf(scores, 0), reason: "The output is empty." }) };
      }
      return {
        type: "external",
        key: keyOf(identity, text, answers),
        likelyCalls: () =>
          [text, ...answers].map((each) => ({
            model,
            inputTokens: estimateInputTokens(embeddingRequest(each)),
            ...{ sharedTokens: 0, outputTokens: 0, maxOutputTokens: 0 },
          })),
        async run({ callModel }) {
          const embed = async (each: string) => (await callModel(spec, embeddingRequest(each))).embedding ?? [];
          const own = await embed(text);
          let nearest = -1;
          for (const answer of answers) nearest = Math.max(nearest, cosine(own, await embed(answer)));
          const share = Math.min(1, Math.max(0, nearest));
          return { scores: sharesOf(scores, share), reason: `The cosine similarity is ${nearest.toFixed(3)}.` };
        },
      };
    },
  };
}
