import { brokenGuard } from "./guards.ts";
import { describeStanding, race, type Standing } from "./race.ts";
import { type Search, settle } from "./search.ts";

export function takeLead(search: Search, number: number, note: string): void {
  settle(search, number, "led", note);
  Object.assign(search.state, { leader: number, tip: number, racesNotWon: 0 });
}

/** Races a candidate against the leader, and settles its fate. */
export async function challenge(search: Search, number: number, mostCalls: number): Promise<Standing> {
  const { leader } = search.state;
  const standing = await race(search, number, leader, mostCalls);
  const note = describeStanding(search, standing, leader);
  const broken = brokenGuard(search, number);
  if (broken) settle(search, number, "broke_guard", `${note} ${broken}`);
  else if (standing.difference > 0) takeLead(search, number, note);
  else settle(search, number, "lost", note);
  return standing;
}
