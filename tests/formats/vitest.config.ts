import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

export default defineConfig({ test: { ...base.test, projects: undefined, include: ["tests/formats/freeze.ts"] } });
