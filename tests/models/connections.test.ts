import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { createTransport } from "../../src/models/wire/transport.ts";
import { proxyOf } from "../../src/platform/proxy.ts";
import { listenOnLoopback, REMOTE_HOST, startHttpProxy } from "../support/proxies.ts";
import { completion, STREAMED, startModels } from "./support.ts";

const REPLY = JSON.stringify(completion({ content: "Hi" }).json);
const EVENT = `data: ${JSON.stringify({ choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }] })}\n\n`;

async function startAt(base_url: string, { env = {}, ...settings } = {}) {
  const started = await startModels({ env });
  await started.app.call("save_provider", { name: "custom", base_url, ...settings });
  return started;
}

/** A provider whose server is `server`, or answers with that function. */
async function startOn(server, { scheme = "http", ...settings } = {}) {
  const { port, sockets } = await listenOnLoopback(typeof server === "function" ? createServer(server) : server);
  return { ...(await startAt(`${scheme}://127.0.0.1:${port}/v1`, settings)), sockets };
}

test("whole and streamed calls share one connection, and take a new one once the server has closed it", async () => {
  let streams = false;
  const { ask, sockets } = await startOn((_request, response) => {
    response.setHeader("content-type", streams ? "text/event-stream" : "application/json");
    response.end(streams ? `${EVENT}data: [DONE]\n\n` : REPLY);
  });
  for (streams of [false, true, true, false]) {
    expect((await ask("custom/task", {}, streams ? STREAMED : {})).text).toBe("Hi");
  }
  expect(sockets).toHaveLength(1);

  await once(sockets[0].end(), "close");
  expect((await ask("custom/task")).text).toBe("Hi");
  expect(sockets).toHaveLength(2);
});

test("a connection that was closed while the process was busy is not used", async () => {
  const { port, sockets } = await listenOnLoopback(createServer((_request, response) => response.end(REPLY)));
  const send = createTransport((await startModels()).app.wired().platform);
  const post = () => send(`http://127.0.0.1:${port}/`, { body: "{}" }, 60_000);
  await post();
  await setImmediate();
  sockets[0].destroy();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  expect((await post()).status).toBe(200);
});

test("a server that refuses a large request and reads no further is hung up on", async () => {
  const refusal = "HTTP/1.1 413 Too large\r\ncontent-length: 0\r\n\r\n";
  const { port, sockets } = await listenOnLoopback(
    createTcpServer((socket) => socket.once("data", () => socket.pause().write(refusal))),
  );
  const send = createTransport((await startModels()).app.wired().platform);
  const body = "x".repeat(32 * 2 ** 20);
  expect((await send(`http://127.0.0.1:${port}/`, { body }, 600_000)).status).toBe(413);
  await once(sockets[0].resume(), "close");
  expect(sockets[0].bytesRead).toBeLessThan(body.length);
});

test.each([
  ["nothing", "", "other side closed"],
  ["half a body", `HTTP/1.1 200 OK\r\ncontent-length: 999\r\n\r\n${REPLY}`, "other side closed"],
  ["another protocol", "SSH-2.0\r\n", "Parse Error"],
  ["an upgrade", "HTTP/1.1 101 Go on\r\nconnection: upgrade\r\nupgrade: h2c\r\n\r\n", "without an HTTP response"],
])("a server that takes the request and answers with %s may have billed it", async (_name, answer, cause) => {
  const { failure, spent } = await startOn(createTcpServer((socket) => socket.once("data", () => socket.end(answer))));
  expect(await failure("custom/task")).toMatchObject({ kind: "transient", message: expect.stringContaining(cause) });
  expect((await spent()).unconfirmed_tokens).toBeGreaterThan(0);
});

test("a reply that ends by closing its connection is whole, also after an informational one", async () => {
  const answer = `HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.0 200 OK\r\n\r\n${REPLY}`;
  const { ask } = await startOn(createTcpServer((socket) => socket.once("data", () => socket.end(answer))));
  expect((await ask("custom/task")).text).toBe("Hi");
});

test.each([
  ["no length is whole", "", { text: "Hi" }],
  ["a length that it has not reached is broken", "content-length: 999\r\n", { kind: "transient" }],
])("after a reset, a reply with %s", async (_name, header, outcome) => {
  const answer = `HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n${header}\r\n${EVENT}`;
  const { ask, sockets } = await startOn(createTcpServer((socket) => socket.once("data", () => socket.write(answer))));
  const asked = ask("custom/task", {}, { onDelta: () => sockets[0].resetAndDestroy() });
  expect(await asked.catch((failure) => failure)).toMatchObject(outcome);
});

test("a whole reply counts, whatever goes wrong with its connection afterwards", async () => {
  const answer = `HTTP/1.1 200 OK\r\ncontent-length: ${REPLY.length}\r\n\r\n${REPLY}stray bytes`;
  const { ask } = await startOn(createTcpServer((socket) => socket.once("data", () => socket.end(answer))));
  expect((await ask("custom/task")).text).toBe("Hi");
});

test.each(["application/json", "text/event-stream"])("a reply in %s is hung up on at the deadline", async (type) => {
  const { failure, sockets } = await startOn(
    (_request, response) => response.writeHead(200, { "content-type": type }).write(" "),
    { timeout_seconds: 1 },
  );
  expect((await failure("custom/task")).message).toContain("did not finish its reply within");
  await expect.poll(() => sockets[0].destroyed).toBe(true);
});

test("a reply of over 64 MB is refused", async () => {
  const { failure } = await startOn((_request, response) => response.end(Buffer.alloc(65 * 2 ** 20)));
  expect((await failure("custom/task")).message).toContain("larger than 64 MB");
});

test("a TLS handshake that is cut off has sent nothing, and costs nothing", async () => {
  const server = createTcpServer((socket) => socket.once("data", () => socket.end()));
  const { failure, spent } = await startOn(server, { scheme: "https" });
  expect(await failure("custom/task")).toMatchObject({ kind: "unreachable" });
  expect(await spent()).toBeUndefined();
});

test("an https address whose server speaks plain HTTP fails with OpenSSL's reason", async () => {
  const { failure } = await startOn(() => {}, { scheme: "https" });
  expect((await failure("custom/task")).message).toMatch(/\((wrong version number|packet length too long)\)/);
});

test.each([403, 407])("a proxy's %i is named as the proxy's, and costs nothing", async (status) => {
  const { port } = await startHttpProxy({ status });
  const env = { HTTPS_PROXY: `127.0.0.1:${port}` };
  const { failure, spent } = await startAt(`https://${REMOTE_HOST}:${port}/v1`, { env });
  expect(await failure("custom/task")).toMatchObject({
    kind: "unreachable",
    message: expect.stringContaining(`the proxy answered with status ${status}`),
  });
  expect(await spent()).toBeUndefined();
});

test("a proxy that is down is named as the cause", async () => {
  const server = createTcpServer();
  const { port } = await listenOnLoopback(server);
  await once(server.close(), "close");
  const env = { HTTPS_PROXY: `me:secret@127.0.0.1:${port}` };
  const { failure } = await startAt(`https://${REMOTE_HOST}:${port}/v1`, { env });
  expect((await failure("custom/task")).message).toMatch(
    /^Could not connect to \S+ through the proxy \(ECONNREFUSED\)/,
  );
});

test("a tunnel that a proxy leaves unanswered ends with the server", async () => {
  const { port, sockets } = await listenOnLoopback(createTcpServer((socket) => socket.resume()));
  const env = { HTTPS_PROXY: `127.0.0.1:${port}` };
  const { app } = await startAt(`https://${REMOTE_HOST}:${port}/v1`, { env });
  const tested = app.call("test_provider", { name: "custom" }).catch(() => {});
  await expect.poll(() => sockets.length).toBe(1);
  await app.stop();
  await tested;
  await expect.poll(() => sockets[0].destroyed).toBe(true);
});

test.each([
  ["", "https://api.example.com", true],
  ["", "http://api.example.com", false],
  ["", "https://localhost:8443", false],
  ["", "https://[::1]:8443", false],
  ["*", "https://api.example.com", false],
  ["other.test, Example.com", "https://api.example.com", false],
  [".example.com", "https://example.com", false],
  ["*.example.com", "https://api.example.com", false],
  ["ample.com", "https://example.com", true],
  ["example.com:443", "https://example.com", false],
  ["example.com:443", "https://example.com:8443", true],
  ["example.com", "https://example.com:8443", false],
])("with NO_PROXY=%j, whether %s goes through the proxy is %s", (NO_PROXY, url, isUsed) => {
  expect(proxyOf({ HTTPS_PROXY: "127.0.0.1:3128", NO_PROXY }).isUsedFor(new URL(url))).toBe(isUsed);
});
