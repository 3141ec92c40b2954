import { closeJudges } from "../../evals/judges/index.ts";
import type { Services } from "../../evals/services.ts";
import type { Db } from "../../storage/store.ts";
import type { Plan } from "../params.ts";
import { rubricSubject } from "./rubric.ts";
import { runConfigSubject } from "./run-config.ts";
import type { Runnable, Subject } from "./subject.ts";

export const loadSubject = (services: Services, db: Db, plan: Plan & { generation: number }): Promise<Subject> =>
  plan.run_config_id === null
    ? rubricSubject(services, db, plan)
    : runConfigSubject(services, db, plan, plan.run_config_id);

export async function closeRunnable({ target, judges }: Runnable): Promise<void> {
  await Promise.all([target.close?.(), closeJudges(judges)]);
}
