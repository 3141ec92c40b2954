import { sql } from "kysely";
import { forbidden } from "../../core/errors.ts";
import type { Eval } from "../../core/evals/evals.ts";
import type { Db } from "../../storage/store.ts";
import type { Services } from "../services.ts";

/** Whether a person has made or run the eval, and so relies on what it measures. */
export async function isPersonsEval(db: Db, { id, author }: Eval): Promise<boolean> {
  if (author.kind === "person") return true;
  const jobs = db.selectFrom("jobs").select("id").where("started_by", "=", "person");
  return (
    (await jobs
      .where(sql<boolean>`params like ${`%${id}%`}`)
      .limit(1)
      .executeTakeFirst()) !== undefined
  );
}

/** An agent that could change these tags could leave a person's eval with only the items that pass. */
export async function refuseFilterTags({ catalog }: Services, db: Db, taskId: string, tags: string[]): Promise<void> {
  for (const evaluation of await catalog.listEvals(db, taskId)) {
    const tag = evaluation.filter.tags.find((each) => tags.includes(each));
    if (tag === undefined || !(await isPersonsEval(db, evaluation))) continue;
    throw forbidden(
      `The tag "${tag}" chooses the items of the user's eval "${evaluation.name}", so only they can change who has it. Use another tag.`,
    );
  }
}
