// Rebuilds on every change and restarts the server, with the assistant's debug log on. Arguments go to "serve".
import { spawn } from "node:child_process";
import { build } from "vite";

/** Resolves after the first build. Later ones leave the folder in place, since the server is reading from it. */
async function watch(ssr: boolean): Promise<void> {
  const watcher = await build({ logLevel: "warn", build: { ssr, watch: {}, emptyOutDir: false } });
  if (!("on" in watcher)) throw new Error("Vite did not start watching");
  await new Promise<void>((built) => watcher.on("event", ({ code }) => void (code === "END" && built())));
}

await Promise.all([watch(true), watch(false)]);
spawn(process.execPath, ["--watch", "dist/node/whetstone.js", "serve", "--no-open", ...process.argv.slice(2)], {
  stdio: "inherit",
  env: { WHETSTONE_CHAT_DEBUG_LOG: "1", ...process.env },
}).on("exit", (code) => process.exit(code ?? 0));
