import { z } from "zod";
import { CHECKS } from "./checks/index.ts";
import { code } from "./code.ts";
import { itemChecks } from "./item-checks.ts";
import { schemasOf } from "./judge.ts";
import { gEval, llm } from "./llm.ts";
import { cost, latency } from "./measures.ts";
import { pairwise } from "./pairwise.ts";
import { answerCorrectness, answerRelevance } from "./rag/answers.ts";
import { faithfulness } from "./rag/faithfulness.ts";
import { reciprocalRank, retrievalPrecision, retrievalRecall } from "./rag/retrieval.ts";
import { embeddingSimilarity } from "./similarity/embedding.ts";
import { fieldF1, listF1 } from "./similarity/extraction.ts";
import { editSimilarity, rougeL, tokenF1 } from "./similarity/text.ts";

export const SIMILARITIES = [fieldF1, listF1, tokenF1, rougeL, editSimilarity] as const;

/** The kinds that can be part of a panel. */
export const SINGLE_JUDGES = [
  ...CHECKS,
  llm,
  gEval,
  pairwise,
  code,
  faithfulness,
  answerRelevance,
  answerCorrectness,
  retrievalRecall,
  retrievalPrecision,
  reciprocalRank,
  ...SIMILARITIES,
  embeddingSimilarity,
  itemChecks,
  latency,
  cost,
] as const;

export const SingleJudge = z.discriminatedUnion("type", schemasOf(SINGLE_JUDGES)).meta({ id: "SingleJudge" });
export type SingleJudge = z.infer<typeof SingleJudge>;
