import { RACE_STEP } from "./race.ts";
import { BASELINE, callsLeft, type Search } from "./search.ts";

/** The share of all calls that one race may take. */
const RACE_SHARE = 0.1;
/** The most that rewrites take between two races. The first come sooner, as early rewrites change the most. */
const CHAIN_SHARE = 0.2;
const FIRST_CHAIN_SHARE = 0.04;

const totalCalls = (search: Search): number => search.state.calls + callsLeft(search);

/** The most calls of one race. */
export function raceCalls(search: Search): number {
  const total = totalCalls(search);
  const wanted = Math.max(RACE_SHARE * total, Math.min(4 * RACE_STEP, total / 2));
  return Math.ceil(Math.min(wanted, 2 * search.environment.val.length));
}

/** Kept back for the last race. While no rewrite has been kept there may be none, so finding one gets half of it. */
export const callsForLastRace = (search: Search): number =>
  Math.ceil(raceCalls(search) / (search.state.tip === BASELINE ? 2 : 1));

/** Several kept rewrites together make a difference that val can show, so the chain is raced only now and then. */
export function isRaceDue(search: Search): boolean {
  const { tip, leader, calls, lastRace } = search.state;
  if (tip === leader || tip === lastRace.tip || callsLeft(search) < 2 * raceCalls(search)) return false;
  const share = lastRace.calls === 0 ? FIRST_CHAIN_SHARE : CHAIN_SHARE;
  return calls - lastRace.calls >= share * totalCalls(search);
}
