import { defineConfig } from "vitest/config";

if (!process.env.WHETSTONE_LIVE_URL) {
  throw new Error("Set WHETSTONE_LIVE_URL to an OpenAI-compatible server, such as http://127.0.0.1:8080/v1.");
}

export default defineConfig({
  test: {
    include: ["tests/live/*.test.ts"],
    // The server answers one call at a time.
    fileParallelism: false,
    testTimeout: 1_800_000,
    expect: { poll: { timeout: 300_000, interval: 100 } },
  },
});
