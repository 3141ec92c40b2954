import { hash } from "node:crypto";
import { challenge } from "./challenge.ts";
import { chooseBatch } from "./choose-batch.ts";
import { addCandidate, BASELINE, callsLeft, candidateOf, runItems, type Search, settle, type Trial } from "./search.ts";
import { problemWith } from "./validate.ts";
import { raceCalls } from "./when-to-race.ts";

const EXAMPLE = /<example>\n[\s\S]*?\n<\/example>/g;
/** The share of a full set that one candidate replaces. */
const REPLACED = 0.5;

/**
 * One step toward a better set of few-shot examples, which go at the end of the first part. It adds train items that the
 * leader fails, in place of some that it has, and races the result. False once there is no more to try.
 */
export async function pickExamples(search: Search): Promise<boolean> {
  const { state, settings, candidates } = search;
  const leader = candidateOf(search, state.leader);
  const [part = "system"] = settings.parts;
  const original = candidateOf(search, BASELINE).texts[part] ?? "";
  const blocks =
    leader.origin === "examples" ? (leader.texts[part]?.slice(original.trimEnd().length).match(EXAMPLE) ?? []) : [];
  const held = blocks.map((block, index) => ({ block, item_id: leader.item_ids[index] ?? "" }));

  const wanted = Math.max(settings.max_examples - held.length, Math.ceil(REPLACED * settings.max_examples));
  const reserve = Math.ceil(raceCalls(search) / 2);
  const added = (await findExamples(search, wanted, reserve)).filter(
    ({ item_id }) => !leader.item_ids.includes(item_id),
  );
  const rank = (id: string): string => hash("sha1", `${settings.seed}/${candidates.length}/${id}`);
  const shuffled = held.toSorted((a, b) => rank(a.item_id).localeCompare(rank(b.item_id)));
  const chosen = [...shuffled.slice(0, settings.max_examples - added.length), ...added];
  const item_ids = chosen.map(({ item_id }) => item_id);
  const isTried = candidates.some((other) => other.item_ids.toSorted().join() === item_ids.toSorted().join());
  if (added.length === 0 || isTried) {
    if (callsLeft(search) > reserve) state.stopReason = "nothing_to_try";
    return false;
  }

  const text = [original.trimEnd(), "Examples:", ...chosen.map(({ block }) => block)].filter(Boolean).join("\n\n");
  const texts = { ...leader.texts, [part]: text };
  const problem = problemWith(search, texts, leader.number);
  const reason = `Adds ${added.length} examples, and keeps ${chosen.length - added.length}.`;
  const number = addCandidate(search, { parent: leader.number, origin: "examples", texts, item_ids, reason });
  if (problem) settle(search, number, "invalid", problem);
  else await challenge(search, number, raceCalls(search));
  return true;
}

/** Failures teach the most. Where items have no expected output, the leader's own passing outputs are the examples. */
async function findExamples(search: Search, wanted: number, reserve: number) {
  const { state, environment } = search;
  const failures = await chooseBatch(search, state.leader, wanted, reserve);
  const shown = failures.map(({ item_id }) => item_id);
  state.failures = state.failures.filter(({ item_id }) => !shown.includes(item_id));
  const found = failures.flatMap(toExample);
  if (found.length >= wanted || callsLeft(search) <= reserve) return found;
  const from = state.scanned % environment.train.length;
  const next = environment.train.slice(from, from + 2 * (wanted - found.length));
  state.scanned += next.length;
  const others = next.filter((id) => !shown.includes(id));
  return [...found, ...(await runItems(search, state.leader, others)).flatMap(toExample)].slice(0, wanted);
}

function toExample({ item_id, example }: Trial): Array<{ item_id: string; block: string }> {
  if (!example) return [];
  // An item's own tags must not end the example.
  const body = `Input: ${example.input}\nOutput: ${example.output}`.replace(/<(?=\/?example>)/g, "&lt;");
  return [{ item_id, block: `<example>\n${body}\n</example>` }];
}
