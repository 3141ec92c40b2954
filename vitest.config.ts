import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { findPostgres } from "./tests/support/postgres.ts";

/** The storage, job and conversation suites run a second time, on Postgres. */
const postgres = {
  name: "postgres",
  include: [
    "tests/{storage,workspace,jobs,assistant,people}/**/*.test.ts",
    "tests/traces/{receiver,items,privacy}.test.ts",
    "tests/crash/sweep.test.ts",
    "tests/suites/rows.test.ts",
    "tests/evals/pairwise.test.ts",
    "tests/optimiser/promises.test.ts",
    "tests/models/spending.test.ts",
    "tests/server/bad-requests.test.ts",
  ],
  globalSetup: "tests/support/postgres-setup.ts",
};

export default defineConfig({
  test: {
    exclude: ["tests/{live,install}/**"],
    tags: [
      { name: "slow", description: "A file that `npm test` leaves to `npm run test:slow`." },
      { name: "smoke", description: "A test of a slow file that `npm test` runs, so that it crosses every feature." },
    ],
    // Loading the source anew for each file would take longer than most files do. Every test has its own app.
    isolate: false,
    // Fewer, larger collections take less of the run.
    execArgv: ["--max-semi-space-size=64", "--min-semi-space-size=64"],
    // Tests spend much of their time waiting for other processes.
    maxWorkers: availableParallelism() + 1,
    // These limits only catch hangs. No test asserts on speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 80 } },
    projects: [
      { extends: true, test: { name: "sqlite", include: ["tests/**/*.test.ts"], exclude: ["tests/cluster/**"] } },
      { extends: true, test: { name: "cluster", include: ["tests/cluster/*.test.ts"] } },
      ...(findPostgres() ? [{ extends: true as const, test: postgres }] : []),
    ],
  },
});
