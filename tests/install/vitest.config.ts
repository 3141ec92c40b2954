import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/install/*.test.ts"],
    // Each test installs from the registry.
    testTimeout: 900_000,
    hookTimeout: 120_000,
  },
});
