import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A new folder that is removed when the test ends. */
export function tempDir() {
  const path = mkdtempSync(join(tmpdir(), "whetstone-test-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
  return path;
}

export function tempFile(name: string, content: string | Uint8Array) {
  const path = join(tempDir(), name);
  writeFileSync(path, content);
  return path;
}
