import { z } from "zod";
import { CHECKS } from "./checks/index.ts";
import { itemChecks } from "./item-checks.ts";
import { schemasOf } from "./judge.ts";
import { gEval, llm } from "./llm.ts";
import { cost, latency } from "./measures.ts";

/** The kinds that score an output by themselves, and so can be part of a panel. */
export const SINGLE_JUDGES = [...CHECKS, llm, gEval, itemChecks, latency, cost] as const;

export const SingleJudge = z.discriminatedUnion("type", schemasOf(SINGLE_JUDGES)).meta({ id: "SingleJudge" });
export type SingleJudge = z.infer<typeof SingleJudge>;
