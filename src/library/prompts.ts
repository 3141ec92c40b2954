import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ApiError } from "../core/client.ts";
import { connect } from "./connect.ts";
import { type ConnectOptions, userFolders, workspaceOf } from "./server.ts";

export interface PromptOptions extends ConnectOptions {
  /** The text to use where Whetstone has none, or is down and has never given one. */
  fallback: string;
  /** `production` by default. */
  label?: string;
  /** The task's name or id, where several have a prompt of this name under the label. */
  task?: string;
  /** For a model's run config, which of its texts. By default the template, or else the system text. */
  part?: "system" | "template";
  /** How long a text is used before it is fetched again, in the background. 60 by default. */
  ttlSeconds?: number;
  /** The longest that the first call waits. 2 by default. */
  timeoutSeconds?: number;
  /** Where the last text is kept between restarts; false for nowhere. By default your user cache folder. */
  cacheDir?: string | false;
  /** Told when fetching starts to fail. By default it prints a warning. */
  onError?(error: unknown): void;
}

interface Entry {
  /** Undefined stands for the fallback. */
  text: Promise<string | undefined>;
  /** Infinite while a fetch is under way. */
  staleAt: number;
  isFailing: boolean;
}

const entries = new Map<string, Entry>();

/**
 * The text that has a label. It never rejects, and only its first call waits for the server. While that is down it gives
 * the last text that was fetched, even by an earlier process, or else the fallback.
 */
export async function getPrompt(name: string, options: PromptOptions): Promise<string> {
  const { label = "production", task, part, ttlSeconds = 60, fallback } = options;
  const key = JSON.stringify([workspaceOf(options), label, task, name, part]);
  const known = entries.get(key);
  if (known && performance.now() < known.staleAt) return (await known.text) ?? fallback;

  const entry = known ?? { text: Promise.resolve(undefined), staleAt: 0, isFailing: false };
  entries.set(key, entry);
  entry.staleAt = Number.POSITIVE_INFINITY;
  const latest = refresh(entry, name, { ...options, label }, diskCache(key, options)).then((text) => {
    entry.text = Promise.resolve(text);
    entry.staleAt = performance.now() + ttlSeconds * 1000;
    return text;
  });
  if (!known) entry.text = latest;
  return (await entry.text) ?? fallback;
}

async function refresh(
  entry: Entry,
  name: string,
  options: PromptOptions & { label: string },
  disk: DiskCache,
): Promise<string | undefined> {
  const earlier = entry.text;
  try {
    const text = await fetchText(name, options);
    entry.isFailing = false;
    if (text !== (await earlier)) await disk.write(text);
    return text;
  } catch (error) {
    if (!entry.isFailing) report(name, error, options);
    entry.isFailing = true;
    // Someone took the label off, so its last text must go out of use.
    const isWithdrawn = error instanceof ApiError && error.code === "not_found";
    return isWithdrawn ? disk.remove() : ((await earlier) ?? disk.read());
  }
}

async function fetchText(name: string, options: PromptOptions & { label: string }): Promise<string> {
  const { label, task, part = "text", timeoutSeconds = 2 } = options;
  const signal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  const { items } = await connect(options).call("get_label_prompts", { label, task }, { signal });
  const named = items.filter((item) => item.name === name);
  if (named.length > 1) {
    throw new Error(
      `Several tasks have it. Give one as \`task\`: ${named.map(({ task_name }) => task_name).join(", ")}.`,
    );
  }
  const text = named[0]?.[part];
  if (typeof text === "string") return text;
  throw new ApiError(
    404,
    "not_found",
    `The label ${label} has no such text. Its prompts are: ${items.map((item) => item.name).join(", ")}.`,
  );
}

function report(name: string, error: unknown, { onError }: PromptOptions): void {
  try {
    if (onError) onError(error);
    else
      console.warn(
        `Whetstone could not give the prompt "${name}", so the last known text or the fallback is used. ${error}`,
      );
  } catch {
    // A broken logger must not fail the application either.
  }
}

type DiskCache = ReturnType<typeof diskCache>;

/** A disk that is full or read-only only means that there is no cache. */
function diskCache(key: string, { cacheDir = join(userFolders().cache, "prompts") }: PromptOptions) {
  const file = cacheDir && join(cacheDir, `${createHash("sha256").update(key).digest("hex").slice(0, 32)}.txt`);
  const attempt = async <T>(work: (file: string) => Promise<T>): Promise<T | undefined> =>
    file ? work(file).catch(() => undefined) : undefined;
  return {
    read: () => attempt((file) => readFile(file, "utf8")),
    remove: () => attempt((file) => rm(file, { force: true }).then(() => undefined)),
    write: (text: string) =>
      attempt(async (file) => {
        const draft = `${file}.${randomUUID()}`;
        await mkdir(dirname(file), { recursive: true });
        await writeFile(draft, text, { mode: 0o600 });
        await rename(draft, file);
      }),
  };
}
