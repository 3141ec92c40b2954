import type { ModelRef } from "../core/models/model.ts";
import type { Models } from "../models/index.ts";
import type { Caller } from "../operations/caller.ts";
import type { Platform } from "../platform/platform.ts";
import type { Tx } from "../storage/store.ts";
import { createApps } from "./apps/apps.ts";
import { type BatchOptions, findBatch, type NewItem } from "./items/batch.ts";
import { createBulkEdits } from "./items/bulk.ts";
import { describe, state, tags } from "./items/datasets.ts";
import { addPreferences, preferencePages, preferencesOf, setPreference } from "./items/preferences.ts";
import * as ratings from "./items/ratings.ts";
import { count, get, getMany, pages, query } from "./items/read.ts";
import type { StoredItem } from "./items/rows.ts";
import { search } from "./items/search.ts";
import { stage } from "./items/staging.ts";
import { add, edit } from "./items/write.ts";
import { createLabels } from "./labels.ts";
import { createProjects } from "./projects.ts";
import { createPrompts } from "./prompts.ts";
import { createQuotes } from "./quotes.ts";
import { createRunConfigs } from "./run-configs.ts";
import { createSweeper } from "./sweep.ts";
import { createTasks } from "./tasks.ts";
import { connect } from "./tools/connect.ts";
import { createToolServers, type StoredToolServer } from "./tools/servers.ts";
import { createSkills } from "./tools/skills.ts";
import { createUploads } from "./uploads.ts";

export type { StoredApp } from "./apps/apps.ts";
export type { NewItem, Published } from "./items/batch.ts";
export type { ComparedOutputs, GivenPreference } from "./items/preferences.ts";
export type { ItemPlace, NewRating, RatedOutput } from "./items/ratings.ts";
export type { ItemFilter, PageOptions } from "./items/read.ts";
export { type StoredItem, toItem } from "./items/rows.ts";
export type { ItemSearch } from "./items/search.ts";
export type { StagedBatch } from "./items/staging.ts";
export type { StoredRunConfig } from "./run-configs.ts";
export type { AppTarget, ModelTarget } from "./target.ts";

export type Workspace = ReturnType<typeof createWorkspace>;

export function createWorkspace(platform: Platform, { models }: { models: Models }) {
  const { store, clock } = platform;
  const sweeper = createSweeper(platform);
  const projects = createProjects(clock);
  const prompts = createPrompts(clock);
  sweeper.hurry();

  return {
    projects,
    tasks: createTasks(clock, projects),
    datasets: { describe, state, tags },
    items: {
      query,
      count,
      pages,
      search,
      get,
      getMany,
      edit,
      add: (tx: Tx, taskId: string, items: NewItem[], caller: Caller) => add(tx, clock, taskId, items, caller),
      bulk: createBulkEdits(store),
    },
    batches: { find: findBatch, stage: (options: BatchOptions) => stage(platform, sweeper, options) },
    ratings: {
      pages: ratings.pages,
      lock: ratings.lock,
      ofItems: ratings.ofItems,
      remove: ratings.remove,
      put: (tx: Tx, item: StoredItem, rating: ratings.NewRating) => ratings.put(tx, item, rating, clock.now()),
      putMany: (tx: Tx, rated: Parameters<typeof ratings.putMany>[1]) => ratings.putMany(tx, rated, clock.now()),
    },
    preferences: { add: addPreferences, set: setPreference, ofItems: preferencesOf, pages: preferencePages },
    uploads: createUploads(platform, sweeper),
    prompts,
    quotes: createQuotes(store),
    runConfigs: {
      ...createRunConfigs(clock, prompts, models),
      checkModel: (ref: ModelRef) => models.describe(ref, { keyless: true }),
    },
    apps: createApps(platform),
    labels: createLabels(clock),
    toolServers: {
      ...createToolServers(clock),
      connect: (server: StoredToolServer, signal?: AbortSignal) => connect(platform.env, server, signal),
    },
    skills: createSkills(clock),
    sweep: sweeper.sweep,
  };
}
