import { fromJson, toJson } from "../../storage/json.ts";
import type { Judge, Subject, Verdict } from "../judges/judge.ts";
import { noCalls } from "./calls.ts";
import type { PaidRow } from "./paid.ts";
import { type Obtain, UnitError } from "./session.ts";

export interface Judged {
  verdict: Verdict;
  /** Absent where no model was asked. */
  paid?: PaidRow<"scores">;
}

/** The verdict on a subject: `stored` if there is one, else bought, or just worked out for a check. */
export async function judgeSubject(
  judge: Judge,
  subject: Subject,
  obtain: Obtain,
  stored: PaidRow<"scores"> | undefined,
): Promise<Judged> {
  if (judge.model === null) {
    const verdict = await judge.score(subject, noCalls).catch((error: unknown) => {
      throw new UnitError("judge", error);
    });
    return { verdict };
  }
  const paid =
    stored ??
    (await obtain("scores", judge.keyOf(subject), async (call, bill) => {
      const verdict = toJson(await judge.score(subject, call));
      return { ...bill(), verdict };
    }));
  return { verdict: fromJson(paid.verdict), paid };
}
