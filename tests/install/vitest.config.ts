import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/install/*.test.ts"],
    // Each test installs from the registry.
    testTimeout: 900_000,
    expect: { poll: { timeout: 120_000, interval: 200 } },
  },
});
