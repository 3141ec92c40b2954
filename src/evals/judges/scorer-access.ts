import { forbidden } from "../../core/errors.ts";
import type { CodeJudge } from "../../core/judges/code.ts";
import { type JudgeSpec, scorersIn } from "../../core/judges/index.ts";
import { describeProgram } from "../../core/programs/program.ts";
import type { Caller } from "../../operations/caller.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";

/** A person opens a program, so it stays open in an edit of its judge. Its price is part of what they agreed to. */
const fingerprint = ({ program, max_cost_usd }: CodeJudge): string => fingerprintOf([program, max_cost_usd ?? null]);

/** Those of a judge's scorers that no person has opened to agents. */
export async function closedScorers(db: Db, judge: JudgeSpec): Promise<CodeJudge[]> {
  const scorers = scorersIn(judge);
  if (scorers.length === 0) return [];
  const open = await db
    .selectFrom("open_scorers")
    .selectAll()
    .where("fingerprint", "in", scorers.map(fingerprint))
    .execute();
  return scorers.filter((scorer) => !open.some((row) => row.fingerprint === fingerprint(scorer)));
}

export async function setScorersOpen(tx: Tx, judge: JudgeSpec, isOpen: boolean): Promise<void> {
  for (const scorer of scorersIn(judge)) {
    const row = { fingerprint: fingerprint(scorer) };
    await (isOpen
      ? tx
          .insertInto("open_scorers")
          .values(row)
          .onConflict((on) => on.doNothing())
          .execute()
      : tx.deleteFrom("open_scorers").where("fingerprint", "=", row.fingerprint).execute());
  }
}

/** A scorer runs a program and is sent test items with their answers, so only a person can let an agent use one. */
export async function requireUsableScorers(db: Db, judge: JudgeSpec, { actor }: Caller): Promise<void> {
  const [closed] = actor.kind === "agent" ? await closedScorers(db, judge) : [];
  if (!closed) return;
  throw forbidden(
    `The scorer ${describeProgram(closed.program)} is not open to agents. Ask the user to set it up and open it, on the eval's Judges tab.`,
  );
}

/** Only an owner sets a scorer up. Others use one that is open, and a person also keeps those of a judge that they edit. */
export async function requireRightToSetUp(
  db: Db,
  judge: JudgeSpec,
  parent: JudgeSpec | undefined,
  caller: Caller,
): Promise<void> {
  if (caller.rights.configureEndpoints) return;
  await requireUsableScorers(db, judge, caller);
  const kept = (parent ? scorersIn(parent) : []).map(fingerprint);
  const added = (await closedScorers(db, judge)).find((scorer) => !kept.includes(fingerprint(scorer)));
  if (added) throw forbidden(`Only an owner can set up the scorer ${describeProgram(added.program)}. Ask one to.`);
}

/** A command's arguments may hold secrets. */
export const hideArguments = (judge: CodeJudge): CodeJudge =>
  judge.program.type === "command" ? { ...judge, program: { ...judge.program, args: undefined } } : judge;

/** An agent that copies a scorer into an edit of its judge was not shown all of it. */
export const withHiddenArguments = (judge: CodeJudge, forebears: JudgeSpec[]): CodeJudge =>
  forebears.flatMap(scorersIn).find((other) => fingerprintOf(hideArguments(other)) === fingerprintOf(judge)) ?? judge;
