import { models } from "./001-models.ts";
import { jobs } from "./002-jobs.ts";
import { workspace } from "./003-workspace.ts";
import { evals } from "./004-evals.ts";
import { results } from "./005-results.ts";
import { conversations } from "./006-conversations.ts";
import { transfer } from "./007-transfer.ts";
import { cutOff } from "./008-cut-off.ts";
import { jobState } from "./009-job-state.ts";
import { targets } from "./010-targets.ts";
import { providers } from "./011-providers.ts";
import { importFiles } from "./012-import-files.ts";
import { impossibleUsage } from "./013-impossible-usage.ts";
import { nearCopies } from "./014-near-copies.ts";
import { testCache } from "./015-test-cache.ts";
import { ratingScales } from "./016-rating-scales.ts";
import { callCeilings } from "./017-call-ceilings.ts";
import { suites } from "./018-suites.ts";
import { apps } from "./019-apps.ts";
import { people } from "./020-people.ts";
import { judges } from "./021-judges.ts";
import { raters } from "./022-raters.ts";
import { optimiser } from "./023-optimiser.ts";
import { traces } from "./024-traces.ts";
import { itemLabels } from "./025-item-labels.ts";
import { pairwise } from "./026-pairwise.ts";
import { agents } from "./027-agents.ts";
import { reviews } from "./028-reviews.ts";
import { itemPlans } from "./029-item-plans.ts";
import type { Migration } from "./migration.ts";

/** In order. A database stores how many it has had. */
export const MIGRATIONS: Migration[] = [
  models,
  jobs,
  workspace,
  evals,
  results,
  conversations,
  transfer,
  cutOff,
  jobState,
  targets,
  providers,
  importFiles,
  impossibleUsage,
  nearCopies,
  testCache,
  ratingScales,
  callCeilings,
  suites,
  apps,
  people,
  judges,
  raters,
  optimiser,
  traces,
  itemLabels,
  pairwise,
  agents,
  reviews,
  itemPlans,
];
