import { invalid } from "../core/errors.ts";
import { FEWEST_ITEMS } from "../core/synthesis/item-plans.ts";
import { Outline } from "../core/synthesis/outline.ts";
import { describeProblems, fieldProblems } from "../core/validation.ts";
import type { Charge } from "../models/index.ts";
import { type Material, outlineRequest } from "./requests.ts";
import { combinationsOf } from "./seeds.ts";
import type { Ask, WriterReply } from "./writer-model.ts";

const TRIES = 3;

/** Items of one seed share a split and count once, so a few seeds could confirm nothing. */
export function problemWithOutline(outline: Outline): string | undefined {
  const combinations = combinationsOf(outline);
  if (combinations >= FEWEST_ITEMS) return undefined;
  return `The plan's dimensions give only ${combinations} combinations, and the three splits need at least ${FEWEST_ITEMS}. Add values or a dimension.`;
}

function outlineIn(reply: WriterReply): Outline | string {
  if ("problem" in reply) return reply.problem;
  const { dimensions, hard_cases, out_of_scope, labels } = reply.answer;
  const { data, error } = Outline.safeParse({ dimensions, hard_cases, out_of_scope, labels: labels ?? [] });
  return error ? describeProblems(fieldProblems(error), (path) => path) : (problemWithOutline(data) ?? data);
}

/** Asks until the model gives an outline that can be used. `commit` is given every reply's cost, and that outline. */
export async function planOutline(
  ask: Ask,
  material: Material,
  commit: (charges: Charge[], outline: Outline | null) => Promise<void>,
): Promise<Outline> {
  let problem: string | undefined;
  for (let tries = 0; tries < TRIES; tries++) {
    const reply = await ask(outlineRequest(material, problem), "dimensions");
    const outline = outlineIn(reply);
    await commit(reply.charges, typeof outline === "string" ? null : outline);
    if (typeof outline !== "string") return outline;
    problem = outline;
  }
  throw invalid(`${material.brief.model} gave no usable plan in ${TRIES} tries. ${problem} Choose a stronger model.`);
}
