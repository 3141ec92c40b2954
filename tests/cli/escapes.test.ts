// @module-tag slow
import { expect, test } from "vitest";
import { tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";

/** Clears the screen with ESC and with the one-character form, sets the title, overwrites the line, and reverses it. */
const ESCAPES = "\u001b[2J\u009b2J\u001b]0;title\u0007\b\r\u202e\u2067marker";

test("no command passes a file's or a provider's control characters to the terminal", async () => {
  const row = JSON.stringify({ [`text${ESCAPES}`]: ESCAPES, text: ESCAPES, label: ESCAPES });
  const file = tempFile("rows.jsonl", `${row}\n`);
  const model = await startModel((request) => request.fail(400, ESCAPES));
  const evaluate = ["eval", file, "--model", "custom/task", "--base-url", model.url, "--prompt", "{{text}}"];
  const commands = [
    [...evaluate, "--expected", "label"],
    [...evaluate, "--expected", "label", "--dry-run"],
    [...evaluate, "--expected", "label", "--dry-run", "--json"],
    [...evaluate, "--expected", "missing"],
    ["import", file, "--dry-run"],
    ["import", file, "--dry-run", "--json"],
  ];
  for (const command of commands) {
    const { stdout, stderr } = await runCli(command);
    expect(stdout + stderr, command.join(" ")).toContain("marker");
    expect(stdout + stderr, command.join(" ")).not.toMatch(/[^\P{Cc}\n\t]|\p{Bidi_Control}/u);
  }
});
