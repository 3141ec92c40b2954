import { existsSync } from "node:fs";
import { Duplex } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { codeOf, messageOf } from "../core/errors.ts";
import type { Launch } from "./launch.ts";
import { readLines } from "./lines.ts";
import { spawnTree } from "./process-tree.ts";
import { MAX_ANSWER_MIB, parseReply, type Reply } from "./protocol.ts";

const PRINTED_KEPT = 20_000;
/** After its input ends, a child has this long to flush its logs and traces. */
const EXIT_MS = 2000;
/** A process that left the child's group may hold its pipes open for ever. */
const DRAIN_MS = 1000;

export type Exit = { type: "not_started"; reason: string } | { type: "exited"; how: string };

export interface ChildListener {
  reply(reply: Reply): void;
  /** The start of a line that is too long to be an answer. */
  longLine(start: string): void;
  /** Comes once, after all that the child wrote. */
  exit(exit: Exit): void;
}

export interface Child {
  send(line: string): void;
  /** The end of what it has printed since this was last called. */
  takePrinted(): string;
  /** Asks it to end, and then makes it. */
  stop(): void;
  kill(): void;
  exited: Promise<void>;
}

/** One process: its lines, its printing and its end. It knows nothing of calls. */
export function startChild({ command, args, cwd, env, channel }: Launch, listener: ChildListener): Child {
  const { child, kill } = spawnTree(command, args, {
    cwd,
    env,
    stdio: channel === "fd3" ? ["ignore", "pipe", "pipe", "pipe"] : "pipe",
  });
  const extra = child.stdio?.[3];
  const [input, output] = extra instanceof Duplex ? [extra, extra] : [child.stdin, child.stdout];
  // A broken pipe is followed by an exit, which says more.
  for (const stream of child.stdio ?? []) stream?.on("error", () => {});

  let printed = "";
  function keep(text: string): void {
    if (env.WHETSTONE_SHOW_PRINTS) process.stderr.write(text);
    printed += text;
    if (printed.length > 2 * PRINTED_KEPT) printed = printed.slice(-PRINTED_KEPT);
  }
  for (const stream of [child.stdout, child.stderr])
    if (stream !== output) stream?.setEncoding("utf8").on("data", keep);
  if (output) {
    readLines(output, MAX_ANSWER_MIB * 2 ** 20, (line, isCut) => {
      if (isCut) return listener.longLine(line);
      const reply = parseReply(line);
      return reply ? listener.reply(reply) : keep(`${line}\n`);
    });
  }

  const exited = new Promise<Exit>((resolve) => {
    child.on("error", (error) => resolve({ type: "not_started", reason: whyNotStarted(error, command, cwd) }));
    child.on("exit", () => {
      setTimeout(() => {
        for (const stream of child.stdio) stream?.destroy();
      }, DRAIN_MS).unref();
    });
    child.on("close", (code, signal) =>
      resolve({ type: "exited", how: signal ? `was ended by ${signal}` : `exited with code ${code}` }),
    );
  }).then(listener.exit);

  return {
    // Some readers of lines, such as `readline` in newer versions of Node, also break at these two.
    send: (line) => void input?.write(`${line.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`),
    takePrinted() {
      const text = stripVTControlCharacters(printed).trim();
      printed = "";
      return text;
    },
    stop() {
      input?.end();
      const timer = setTimeout(kill, EXIT_MS);
      void exited.then(() => clearTimeout(timer));
    },
    kill,
    exited,
  };
}

function whyNotStarted(error: Error, command: string, cwd: string | undefined): string {
  if (cwd && !existsSync(cwd)) return `Its folder ${cwd} does not exist.`;
  if (codeOf(error) === "ENOENT") return `The program ${command} was not found. Install it, or give its full path.`;
  if (codeOf(error) === "EACCES") return `${command} may not be run. Make it executable.`;
  return messageOf(error);
}
