import type { ConversationsTables } from "./conversations.ts";
import type { EvalsTables } from "./evals.ts";
import type { JobsTables } from "./jobs.ts";
import type { ModelsTables } from "./models.ts";
import type { OptimiserTables } from "./optimiser.ts";
import type { PeopleTables } from "./people.ts";
import type { ResultsTables } from "./results.ts";
import type { ReviewsTables } from "./reviews.ts";
import type { SuitesTables } from "./suites.ts";
import type { SynthesisTables } from "./synthesis.ts";
import type { TracesTables } from "./traces.ts";
import type { TransferTables } from "./transfer.ts";
import type { WorkspaceTables } from "./workspace.ts";

export interface Tables
  extends ModelsTables,
    PeopleTables,
    JobsTables,
    WorkspaceTables,
    EvalsTables,
    ResultsTables,
    OptimiserTables,
    ReviewsTables,
    ConversationsTables,
    SuitesTables,
    SynthesisTables,
    TracesTables,
    TransferTables {
  migrations: { version: number };
}
