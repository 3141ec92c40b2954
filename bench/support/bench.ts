import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "vite";
import type { Figure } from "./figures.ts";

export interface BenchOptions {
  promptfoo?: string;
  promptfooNode: string;
  inspect?: string;
  profile?: string;
  spans?: number;
}

export interface Bench extends BenchOptions {
  /** Removed at the end. It holds the compiled programs too. */
  scratch: string;
}

export type Measure = (bench: Bench) => AsyncIterable<Figure>;

const PROGRAMS = ["fetch-loop", "model-server", "probe", "peer-runner"];

export async function openBench(options: BenchOptions): Promise<Bench> {
  const scratch = mkdtempSync(join(tmpdir(), "whetstone-bench-"));
  process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));
  // Compiled ahead, so that no TypeScript loader counts towards a measured process.
  await build({
    configFile: false,
    logLevel: "warn",
    ssr: { noExternal: true },
    build: {
      ssr: true,
      outDir: scratch,
      emptyOutDir: false,
      rolldownOptions: {
        input: PROGRAMS.map((name) => `bench/programs/${name}.ts`),
        output: { entryFileNames: "[name].mjs", chunkFileNames: "[name]-[hash].mjs" },
      },
    },
  });
  return { ...options, scratch };
}
