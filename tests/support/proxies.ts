import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect, createServer, type Server } from "node:net";
import { onTestFinished } from "vitest";

/** A loopback address that isn't exempt from proxies. */
export const REMOTE_HOST = "127.0.0.2";

/** Listens on loopback until the test ends. `sockets` has every connection that it has accepted. */
export async function listenOnLoopback(server: Server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: server.address().port, sockets };
}

/** Whichever host was asked for, it goes to that port of 127.0.0.1. */
function tunnel(socket, port: number) {
  const upstream = connect(port, "127.0.0.1").on("error", () => socket.destroy());
  socket.on("close", () => upstream.destroy());
  socket.pipe(upstream).pipe(socket);
}

/** An HTTP proxy, which speaks TLS if it is given a certificate. With a `status` it refuses every tunnel. */
export async function startHttpProxy({ certificate = undefined, status = 200 } = {}) {
  const tunnels = [];
  const server = certificate ? createHttpsServer(certificate) : createHttpServer();
  server.on("connect", ({ url, headers }, socket) => {
    const login = Buffer.from(headers["proxy-authorization"]?.replace("Basic ", "") ?? "", "base64").toString();
    tunnels.push({ to: url, login });
    socket.write(`HTTP/1.1 ${status} Whatever\r\n\r\n`);
    if (status === 200) tunnel(socket, Number(url.split(":").at(-1)));
    else socket.end();
  });
  return { ...(await listenOnLoopback(server)), tunnels };
}

/** A SOCKS5 proxy that asks for a password (RFC 1928 and 1929), and takes IPv4 addresses. */
export async function startSocksProxy() {
  const tunnels = [];
  const server = createServer(async (socket) => {
    const next = async (): Promise<Buffer> => (await once(socket, "data"))[0];
    await next();
    socket.write(Buffer.from([5, 2]));
    const credentials = await next();
    const endOfName = 2 + credentials[1];
    const login = `${credentials.subarray(2, endOfName)}:${credentials.subarray(endOfName + 1)}`;
    socket.write(Buffer.from([1, 0]));
    const request = await next();
    const port = request.readUInt16BE(8);
    tunnels.push({ to: `${request.subarray(4, 8).join(".")}:${port}`, login });
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    tunnel(socket, port);
  });
  return { ...(await listenOnLoopback(server)), tunnels };
}
