// @module-tag slow
import { spawn } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test } from "vitest";
import { TOKEN } from "../support/api.ts";
import { tempDir } from "../support/files.ts";
import { COMMAND, startServer, watchProcess } from "../support/process.ts";
import { writer } from "../synthesis/support.ts";
import { codeBlocksOf } from "./pages.ts";

/** Plays each model that a guide names as `openai/…`: a judge, a writer of items, or the model under test. */
function reply({ messages }, number: number) {
  const [system, lastText] = [messages[0].content, messages.at(-1).content];
  const score = /"reasoning":.*?"(\w+)":/s.exec(system)?.[1];
  return score ? JSON.stringify({ reasoning: "It does.", [score]: "pass" }) : writer()({ system, lastText, number });
}

/** A guide as one shell script. A block that starts with a file's name in a comment writes that file. */
function scriptOf(blocks) {
  const steps = blocks.map(({ language, text }) => {
    if (language === "sh") return text.replace(/ +# exits with (\d)$/gm, " && exit 99 || [ $? = $1 ]");
    const file = /^(?:#|\/\/) (\S+\.\w+)\n/.exec(text)?.[1];
    return file ? `cat > ${file} <<'END'\n${text}END\n` : "";
  });
  return steps.join("");
}

/** A shown line matches a printed one whatever its spacing, and "…" stands for any text. */
const patternOf = (line: string) =>
  new RegExp(
    line
      .trim()
      .replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
      .replace(/ +/g, " +")
      .replaceAll("…", ".*"),
  );

test.for(readdirSync("docs/guides"))("the guide %s runs, and prints what it shows", async (name) => {
  const page = join("docs/guides", name);
  const [dir, bin, dataDir] = [tempDir(), tempDir(), tempDir()];
  cpSync("examples", join(dir, "examples"), { recursive: true });
  symlinkSync(resolve("node_modules"), join(dir, "examples/node_modules"));
  writeFileSync(join(bin, "whetstone"), `#!/bin/sh\nexec "${process.execPath}" "${COMMAND}" "$@"\n`, { mode: 0o755 });

  const openai = new LLMock({ port: 0, host: "127.0.0.1" });
  let calls = 0;
  const usage = { input_tokens: 100, output_tokens: 20, prompt_tokens: 100, completion_tokens: 20 };
  openai.on({ predicate: () => true }, (request) => ({ content: reply(request, ++calls), usage }));
  await openai.start();
  onTestFinished(() => openai.stop());
  const env = {
    OPENAI_BASE_URL: `${openai.url}/v1`,
    OPENAI_API_KEY: "sk-test-0123456789",
    WHETSTONE_PRACTICE_PACE: "0",
  };
  if (readFileSync(page, "utf8").includes("leave `whetstone` running")) await startServer({ dataDir, env });

  const blocks = codeBlocksOf(page);
  const PATH = bin + delimiter + process.env.PATH;
  const shell = spawn("sh", ["-ec", scriptOf(blocks)], {
    cwd: dir,
    env: { ...env, PATH, WHETSTONE_DATA: dataDir, WHETSTONE_TOKEN: TOKEN },
  });
  onTestFinished(() => void shell.kill());
  const { code, stdout, stderr } = await watchProcess(shell).ended;
  expect(code, stdout + stderr).toBe(0);

  const shown = blocks.filter(({ language }) => language === "text").flatMap(({ text }) => text.match(/.+/g));
  expect(shown).not.toEqual([]);
  for (const line of shown) expect(stdout + stderr).toMatch(patternOf(line));
});
