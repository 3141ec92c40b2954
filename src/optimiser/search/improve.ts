import { challenge } from "./challenge.ts";
import { afterBatch, chooseBatch } from "./choose-batch.ts";
import improvePrompt from "./prompts/improve.md?raw";
import { isClearlyBelow } from "./race.ts";
import { choosePart, rewrite } from "./rewrite.ts";
import { screen } from "./screen.ts";
import { callsLeft, candidateOf, lineageOf, type Search, settle } from "./search.ts";
import { callsForLastRace, isRaceDue, raceCalls } from "./when-to-race.ts";

/** A chain that val has not favoured this many times in a row only makes the text longer. */
const MOST_RACES_NOT_WON = 2;

/** One step toward a better text: a rewrite of the chain's tip, or a race of that tip. False once there is no more. */
export async function improve(search: Search): Promise<boolean> {
  const { state } = search;
  if (isRaceDue(search)) {
    await raceChain(search);
    return true;
  }
  const reserve = callsForLastRace(search);
  const batch = state.stopReason ? [] : await chooseBatch(search, state.tip, state.batchSize, reserve);
  if (batch.length === 0 || callsLeft(search) === 0) {
    if (callsLeft(search) > reserve) state.stopReason ??= "nothing_to_try";
    if (state.tip !== state.leader) await challenge(search, state.tip, Math.min(callsLeft(search), 2 * reserve));
    return false;
  }

  const item_ids = batch.map(({ item_id }) => item_id);
  const number = await rewrite(search, {
    parent: state.tip,
    part: choosePart(search),
    origin: "reflection",
    item_ids,
    prompt: improvePrompt,
    values: { cases: batch.map(({ feedback }) => `<case>\n${feedback}\n</case>`).join("\n\n") },
  });
  const screening = number === null ? null : await screen(search, number, batch);
  const fixes = screening?.type === "kept" ? screening.fixes : [];
  afterBatch(
    search,
    item_ids,
    fixes.map(({ item_id }) => item_id),
  );
  if (number === null || screening === null) return true;

  if (screening.type === "parent_was_lucky") {
    undoTip(search, number);
    return true;
  }
  settle(search, number, screening.type, screening.note);
  state.fixes.push(...fixes);
  if (screening.type === "kept") state.tip = number;
  return true;
}

async function raceChain(search: Search): Promise<void> {
  const { state } = search;
  const { tip } = state;
  const standing = await challenge(search, tip, raceCalls(search));
  state.lastRace = { calls: state.calls, tip };
  if (state.leader === tip) return;
  state.racesNotWon++;
  const { fate, note } = candidateOf(search, tip);
  if (fate === "broke_guard" || isClearlyBelow(standing, 0) || state.racesNotWon >= MOST_RACES_NOT_WON) {
    state.racesNotWon = 0;
    moveTipBack(search, state.leader);
  } else {
    settle(search, tip, "kept", `${note} That may be chance, so it is built on once more.`);
  }
}

function undoTip(search: Search, child: number): void {
  const { state } = search;
  const lucky = candidateOf(search, state.tip);
  settle(search, lucky.number, "undone", `What it fixed failed again under #${child}, so that was luck.`);
  settle(search, child, "undone", `It was built on #${lucky.number}, whose fix did not hold.`);
  const forgotten = lucky.item_ids.filter((id) => !state.failures.some(({ item_id }) => item_id === id));
  state.failures.push(...forgotten.map((item_id) => ({ item_id, candidate: child, tries: 1 })));
  moveTipBack(search, lucky.parent ?? state.leader);
}

function moveTipBack(search: Search, ancestor: number): void {
  const { state } = search;
  const remaining = new Set(lineageOf(search, ancestor).map(({ number }) => number));
  state.fixes = state.fixes.filter((fix) => remaining.has(fix.candidate));
  state.tip = ancestor;
}
