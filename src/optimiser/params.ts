import { z } from "zod";
import { Id } from "../core/ids.ts";
import { SearchOptions, Texts } from "../core/optimiser/request.ts";
import { Author } from "../core/schemas.ts";
import { AGENT_VIEWER, agentCaller, type Caller, type Identity, personCaller } from "../operations/caller.ts";

const { goal, max_calls, rules, keep, max_words, guards, max_examples, seed, margin, reflection_parameters } =
  SearchOptions.shape;

/** A request with every default filled in. Two jobs with the same plan do the same work. */
export const Plan = z.object({
  ...{ goal, max_calls, rules, keep, max_words, guards, max_examples, seed, margin },
  task_id: Id,
  eval_id: Id,
  eval_config_id: Id,
  /** The baseline. A rubric has none. */
  run_config_id: Id.nullable(),
  parts: z.array(z.string()),
  seeds: z.array(z.object({ texts: Texts, reason: z.string() })),
  /** The cheapest first. */
  models: z.array(z.string()),
  reflection: z
    .object({ model: z.string(), base_url: z.string().nullable(), parameters: reflection_parameters })
    .nullable(),
  fresh: z.boolean(),
  author: Author,
});
export type Plan = z.infer<typeof Plan>;

export const OptimisationParams = Plan.extend({
  generation: z.number().int(),
  /** How many cases the look covers. */
  test_size: z.number().int(),
  /** About what its largest call reserves. */
  largest_call: z.object({ usd: z.number(), tokens: z.number() }),
});
export type OptimisationParams = z.infer<typeof OptimisationParams>;

/** The optimiser acts in the name of whoever started it, and can't see test even if they can. */
export function optimiserCaller({ kind, conversation_id, person }: Author): Caller {
  const worksFor: Identity = { person, role: "member" };
  const starter =
    kind === "person" ? personCaller(worksFor) : agentCaller({ conversation_id, worksFor, approved: true });
  return { ...starter, splits: AGENT_VIEWER.splits };
}
