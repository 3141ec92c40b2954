import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { findProgram } from "./requirements.ts";

const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65534;

export const findPostgres = () =>
  findProgram(
    "Postgres",
    ["initdb"],
    existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [],
  );

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A cluster of its own, in a temporary folder and on a free loopback port. Only a `durable` one syncs to disk. */
export async function startCluster(initdb: string, { durable = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "whetstone-postgres-"));
  // Postgres refuses to run as root.
  const options = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY, cwd: folder } : { cwd: folder };
  if (options.uid) chownSync(folder, NOBODY, NOBODY);
  await promisify(execFile)(
    initdb,
    ["-D", folder, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"],
    options,
  );
  const port = await freePort();
  const settings = [
    "listen_addresses=127.0.0.1",
    "unix_socket_directories=",
    `fsync=${durable}`,
    "max_connections=200",
  ];
  let server: ReturnType<typeof spawn>;

  async function start() {
    const args = ["-D", folder, "-p", String(port), ...settings.flatMap((setting) => ["-c", setting])];
    server = spawn(join(dirname(realpathSync(initdb)), "postgres"), args, {
      ...options,
      stdio: ["ignore", "ignore", "pipe"],
    });
    let log = "";
    await new Promise((ready, failed) => {
      server.on("close", () => failed(new Error(`Postgres did not start: ${log}`)));
      server.stderr?.on("data", (text) => {
        log = (log + text).slice(-2000);
        if (log.includes("ready to accept connections")) ready(undefined);
      });
    });
  }
  /** SIGINT is an orderly shutdown, and SIGQUIT is as a crash. */
  async function stop(signal: NodeJS.Signals = "SIGINT") {
    if (server.exitCode !== null) return;
    server.kill(signal);
    await once(server, "close");
  }
  await start();
  return {
    url: `postgres://test@127.0.0.1:${port}`,
    start,
    stop,
    remove: () => stop().then(() => rmSync(folder, { recursive: true })),
  };
}

/** The URL of the database that goes with `key`, which is made on first use. */
export async function databaseFor(clusterUrl: string, key: string, template = "template1") {
  const name = `db_${createHash("sha256").update(key).digest("hex").slice(0, 20)}`;
  const client = new pg.Client(`${clusterUrl}/postgres`);
  await client.connect();
  const { rowCount } = await client.query("select 1 from pg_database where datname = $1", [name]);
  if (rowCount === 0) await client.query(`create database ${name} template ${template}`);
  await client.end();
  return `${clusterUrl}/${name}`;
}
