// @module-tag slow
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempDir, tempFile } from "../support/files.ts";
import { runCli } from "../support/process.ts";
import { listenOnLoopback, REMOTE_HOST, startHttpProxy, startSocksProxy } from "../support/proxies.ts";
import { findProgram } from "../support/requirements.ts";
import { completion, startModels } from "./support.ts";

const openssl = findProgram("OpenSSL", ["openssl"]);

function makeCertificate() {
  const folder = tempDir();
  const [keyFile, file] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test".split(" ");
  const names = `subjectAltName=IP:127.0.0.1,IP:${REMOTE_HOST}`;
  execFileSync(openssl, [...flags, "-addext", names, "-keyout", keyFile, "-out", file], { stdio: "pipe" });
  return { file, key: readFileSync(keyFile), cert: readFileSync(file) };
}

async function startSecureModel(headers = {}) {
  const certificate = makeCertificate();
  const requests = [];
  const server = createServer(certificate, (request, response) => {
    requests.push(request.headers);
    response.writeHead(200, headers).end(JSON.stringify(completion({ content: "yes" }).json));
  });
  const { port, sockets } = await listenOnLoopback(server);

  /** Only a new process can be told to trust the certificate. */
  async function evaluate(host: string, env = {}, { items = 30, concurrency = 1 } = {}) {
    const file = tempFile(
      "items.csv",
      `input,expected\n${Array.from({ length: items }, (_, index) => `Question ${index},yes\n`).join("")}`,
    );
    const flags = [
      "--model",
      "custom/task",
      "--base-url",
      `https://${host}:${port}/v1`,
      "--concurrency",
      `${concurrency}`,
    ];
    const { code, stdout, stderr } = await runCli(["eval", file, ...flags, "--json"], {
      NODE_EXTRA_CA_CERTS: certificate.file,
      ...env,
    });
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout).results[0];
  }
  return { certificate, requests, port, sockets, evaluate };
}

describe.runIf(openssl)("a model at an https address", () => {
  test("keeps its connections from one item to the next", async () => {
    const { evaluate, sockets } = await startSecureModel();
    expect(await evaluate("127.0.0.1")).toMatchObject({ scored: 30, mean: 1 });
    // The list of models takes one too, and a call may start just before the last one has handed its own back.
    expect(sockets.length).toBeLessThanOrEqual(4);
  });

  test.each([
    ["http", () => startHttpProxy()],
    ["https", (certificate) => startHttpProxy({ certificate })],
    ["socks5", () => startSocksProxy()],
  ])("is reached through a proxy at %s://, whose password it never sees", async (scheme, startProxy) => {
    const { evaluate, certificate, port, requests } = await startSecureModel();
    const proxy = await startProxy(certificate);
    const HTTPS_PROXY = `${scheme}://me:p%40ss@127.0.0.1:${proxy.port}`;
    expect(await evaluate(REMOTE_HOST, { HTTPS_PROXY })).toMatchObject({ scored: 30, mean: 1 });
    expect(proxy.tunnels[0]).toEqual({ to: `${REMOTE_HOST}:${port}`, login: "me:p@ss" });
    expect(proxy.tunnels.length).toBeLessThanOrEqual(4);
    expect(requests.flatMap(Object.keys)).not.toContain("proxy-authorization");
  });

  test("is reached through many new tunnels at once, and no call fails", async () => {
    const { evaluate, requests } = await startSecureModel({ connection: "close" });
    const { port, tunnels } = await startHttpProxy();
    const result = await evaluate(REMOTE_HOST, { HTTPS_PROXY: `127.0.0.1:${port}` }, { items: 150, concurrency: 30 });
    expect([result.scored, tunnels.length]).toEqual([150, requests.length]);
  });

  test.each([
    ["directly", "127.0.0.1"],
    ["through a proxy", REMOTE_HOST],
  ])("is sent nothing %s if its certificate is not trusted", async (_way, host) => {
    const { port, requests } = await startSecureModel();
    const { app, failure } = await startModels({ env: { HTTPS_PROXY: `127.0.0.1:${(await startHttpProxy()).port}` } });
    await app.call("save_provider", { name: "custom", base_url: `https://${host}:${port}/v1` });
    expect(await failure("custom/task")).toMatchObject({
      kind: "unreachable",
      message: expect.stringContaining("SELF_SIGNED_CERT"),
    });
    expect(requests).toEqual([]);
  });
});

test("a server that never finishes the handshake is given up on, at no cost", async () => {
  const { port, sockets } = await listenOnLoopback(createTcpServer((socket) => socket.resume()));
  const { app, failure, spent } = await startModels();
  await app.call("save_provider", { name: "custom", base_url: `https://127.0.0.1:${port}/v1` });
  expect((await failure("custom/task")).message).toContain("(no answer in 10 s)");
  expect(await spent()).toBeUndefined();
  await expect.poll(() => sockets[0].destroyed).toBe(true);
});
