// @ts-check
// Joins Whetstone to a function that lives in the process which called evaluate(): node relay.js HOST_FILE PATH.
// The host's address is in a file, so that the command, and so the app, is the same from one call to the next.
import { readFileSync } from "node:fs";
import { connect } from "node:net";

const [hostFile = "", path] = process.argv.slice(2);

function gone() {
  console.error(
    "This function was passed to evaluate(), which has returned. To run it from here, put it in a suite's file.",
  );
  process.exit(1);
}

try {
  const { port, token } = JSON.parse(readFileSync(hostFile, "utf8"));
  const host = connect({ port, host: "127.0.0.1", noDelay: true });
  host.on("error", gone).on("close", () => process.exit());
  host.write(`${token} ${path}\n`);
  // The host answers with one byte once it has read that line, and only the protocol follows.
  host.once("data", () => process.stdin.pipe(host).pipe(process.stdout));
} catch {
  gone();
}
