import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

/** The whole crash sweep, where the other commands try a sample. */
export default defineConfig({ test: { ...base.test, env: { WHOLE_SWEEP: "1" } } });
