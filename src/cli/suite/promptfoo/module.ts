import { hash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { pathOf } from "../../../programs/launch.ts";
import type { AppPlan } from "./apps.ts";
import type { RowAssertions } from "./assertions.ts";

/** The module that runs a config's providers and assertions, as apps and a scorer. It stands beside the config. */
export const moduleOf = (config: string): string => join(dirname(config), ".whetstone", `${basename(config)}.mjs`);

export const appExport = (index: number): string => `provider${index + 1}`;

interface Contents {
  /** By the provider's place in the config. */
  apps: Map<number, AppPlan>;
  assertions: Record<string, RowAssertions["inCode"]>;
  /** A scorer's stored results hold until its file changes, so this one changes with each of these. */
  codeFiles: string[];
}

export function writeModule(config: string, { apps, assertions, codeFiles }: Contents): void {
  const lines = [
    `// Made from ${JSON.stringify(basename(config))} by each "whetstone run".`,
    `import { createApp, createScorer } from ${JSON.stringify(pathToFileURL(pathOf("#promptfoo")))};`,
    `export const codeHashes = ${JSON.stringify(codeFiles.map((file) => hash("sha256", readFileSync(file))))};`,
    ...[...apps].map(([index, plan]) => `export const ${appExport(index)} = createApp(${JSON.stringify(plan)});`),
    `export const assertions = createScorer(${JSON.stringify(assertions)});`,
  ];
  const path = moduleOf(config);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(join(dirname(path), ".gitignore"), "*\n");
  writeFileSync(path, `${lines.join("\n")}\n`);
}
