import { z } from "zod";
import { CHECKS } from "./checks/index.ts";
import type { ModelSettings } from "./fields.ts";
import { imported } from "./imported.ts";
import { itemChecks } from "./item-checks.ts";
import { findKind, type JudgeKind, schemasOf } from "./judge.ts";
import { gEval, llm } from "./llm.ts";

const JUDGES = [...CHECKS, llm, gEval, itemChecks, imported] as const;

export const JudgeSpec = z.discriminatedUnion("type", schemasOf(JUDGES)).meta({ id: "JudgeSpec" });
export type JudgeSpec = z.infer<typeof JudgeSpec>;

export const JUDGE_TYPES: Array<JudgeSpec["type"]> = JUDGES.map(({ schema }) => schema.shape.type.value);

export const judgeKind = (type: string): JudgeKind => findKind<JudgeKind>(JUDGES, type);

/** The model that a judge calls and how, if it calls one. */
export const judgeModel = (judge: JudgeSpec): ModelSettings | null =>
  "model" in judge && judge.model !== undefined ? { ...judge, model: judge.model } : null;
