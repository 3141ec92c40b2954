// @ts-check
import { createInterface } from "node:readline";
import { inspect } from "node:util";

const MISSING_MODULE = ["ERR_MODULE_NOT_FOUND", "MODULE_NOT_FOUND"];
const FRAMES_SHOWN = 3;

/**
 * @typedef {{ id: string, type: "app", input: unknown, prompts: Record<string, string>, session_id?: string, messages?: unknown[] }
 *   | { id: string, type: "scorer", expected: string | null }
 *   | { id: string, type: "cancel" }} Request
 */

/**
 * An error as the protocol has it, with the frames that are in the user's own files.
 * @param {unknown} thrown
 */
export function describeError(thrown) {
  const { name, message, stack, code, cause, status, statusCode, transient } = Object(thrown);
  if (typeof message !== "string") return { kind: "failed", message: `It threw ${inspect(thrown)}.` };
  const frames = String(stack)
    .split("\n")
    .filter((line) => /^\s+at .*:\d+/.test(line) && !/node:|node_modules|programs.runner/.test(line))
    .slice(0, FRAMES_SHOWN);
  // `fetch` puts the reason for its failure in `cause`.
  if (cause?.code === "ECONNREFUSED") return { kind: "down", message: `${message}: ${cause.message || cause.code}` };
  const text = [`${name ?? "Error"}: ${message}`, ...frames].join("\n");
  if (MISSING_MODULE.includes(code)) return { kind: "down", message: text };
  if ((status ?? statusCode) === 429) return { kind: "rate_limited", message: text };
  return { kind: transient === true ? "transient" : "failed", message: text };
}

/**
 * JSON would turn NaN into null, and an error into an empty object.
 * @param {string} _key
 * @param {unknown} value
 */
const keepLegible = (_key, value) =>
  (typeof value === "number" && !Number.isFinite(value)) || typeof value === "bigint" || value instanceof Error
    ? String(value)
    : value;

/** @param {{ session_id?: string, messages?: unknown[] }} request */
const sessionOf = ({ session_id, messages }) => (session_id === undefined ? {} : { session_id, messages });

/**
 * Answers the calls that arrive on a channel, until it ends.
 * @param {import("node:stream").Duplex} channel
 * @param {Function} fn
 */
export function serve(channel, fn) {
  /** @type {Map<string, AbortController>} */
  const running = new Map();

  /** @param {{ id: string, result?: unknown, error?: unknown }} message */
  function reply(message) {
    const line = `${JSON.stringify(message, keepLegible)}\n`;
    if (running.delete(message.id)) channel.write(line);
  }

  /** @param {Request} request */
  async function handle(request) {
    const { id } = request;
    if (request.type === "cancel") {
      running.get(id)?.abort();
      return reply({ id, error: "The call was cancelled." });
    }
    const controller = new AbortController();
    running.set(id, controller);
    try {
      const { id: _id, type: _type, ...fields } = request;
      // Scorers, such as those of autoevals, test a missing `expected` against undefined, and would score "null".
      const result = await (request.type === "app"
        ? fn(request.input, { prompts: request.prompts, signal: controller.signal, ...sessionOf(request) })
        : fn({ ...fields, expected: request.expected ?? undefined }));
      reply({ id, result: typeof result === "function" ? null : (result ?? null) });
    } catch (thrown) {
      reply({ id, error: describeError(thrown) });
    }
  }

  createInterface({ input: channel })
    .on("line", (line) => handle(JSON.parse(line)))
    .on("error", () => channel.destroy());
  channel.on("close", () => {
    for (const controller of running.values()) controller.abort();
  });
}
