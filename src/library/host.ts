import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { serve } from "../programs/runner/serve.js";
import { replaceFunctions } from "../programs/runner/suite-functions.js";

/** The command that stands for a function of this process. `whetstone run` puts its relay in that place. */
const HOSTED = "<hosted>";
const LONGEST_GREETING = 200;

export interface Hosted {
  /** As JSON can hold it. */
  suite: unknown;
  host?: { port: number; token: string };
  close(): void;
}

/** A suite's functions stay in this process, with their closures and mocks, and are called over loopback. */
export async function hostFunctions(written: unknown): Promise<Hosted> {
  const token = randomUUID();
  const byGreeting = new Map<string, Parameters<typeof serve>[1]>();
  const suite = replaceFunctions(written, (fn, path) => {
    byGreeting.set(`${token} ${path}\n`, fn);
    return { command: HOSTED, args: [path] };
  });
  if (byGreeting.size === 0) return { suite, close() {} };

  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket)).on("error", () => socket.destroy());
    let greeting = "";
    socket.on("data", function greet(bytes) {
      greeting += bytes;
      if (!greeting.includes("\n") && greeting.length < LONGEST_GREETING) return;
      const fn = byGreeting.get(greeting);
      if (!fn) return void socket.destroy();
      serve(socket.off("data", greet), fn);
      socket.write("\n");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    suite,
    host: { port: Object(server.address()).port, token },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
