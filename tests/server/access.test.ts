import { once } from "node:events";
import { request } from "node:http";
import { expect, test } from "vitest";
import { createHttp } from "../../src/server/http.ts";
import { TOKEN } from "../support/api.ts";
import { startApp } from "../support/app.ts";
import { readSpec } from "./spec.ts";

/** `fetch` won't set Host or the Sec-Fetch headers. */
async function statusWith(app, headers, path = "/api/openapi.json") {
  const sent = request(app.url() + path, { headers: { authorization: `Bearer ${TOKEN}`, ...headers } }).end();
  const [response] = await once(sent, "response");
  response.resume();
  return response.statusCode;
}

test("every route but health refuses a missing or wrong token", async () => {
  const app = await startApp();
  const { operations } = await readSpec(app);
  const cookie = `whetstone_${new URL(app.url()).port}=wrong`;
  expect(operations.length).toBeGreaterThan(0);
  for (const { method, path } of [...operations, { method: "GET", path: "/api/openapi.json" }]) {
    for (const headers of [{}, { authorization: "Bearer wrong" }, { authorization: TOKEN }, { cookie }]) {
      const response = await fetch(app.url() + path.replace(/\{\w+\}/g, "x"), { method, headers });
      expect([path, response.status, (await response.json()).error.code]).toEqual([path, 401, "unauthorized"]);
    }
  }
  expect(await (await fetch(`${app.url()}/api/health`)).json()).toMatchObject({ status: "ok" });
});

test("the printed link trades the token for an HttpOnly, SameSite cookie, and a wrong one gets none", async () => {
  const app = await startApp();
  const response = await fetch(app.link(), { redirect: "manual" });
  expect(response.headers.get("location")).toBe("/");
  const cookie = response.headers.get("set-cookie");
  expect(cookie).toMatch(/HttpOnly; SameSite=Strict/);
  const headers = { cookie: cookie.split(";")[0] };
  expect((await fetch(`${app.url()}/api/openapi.json`, { headers })).status).toBe(200);

  const wrong = await fetch(`${app.url()}/?token=wrong`, { redirect: "manual" });
  expect([wrong.status, wrong.headers.get("set-cookie")]).toEqual([401, null]);
});

test("another web page can't drive the server, even with the token", async () => {
  const app = await startApp();
  const { port } = new URL(app.url());
  expect(await statusWith(app, { origin: app.url(), "sec-fetch-site": "same-origin" })).toBe(200);
  expect(await statusWith(app, { host: `localhost:${port}` })).toBe(200);
  expect(await statusWith(app, { host: `rebound.example:${port}` })).toBe(403);
  expect(await statusWith(app, { origin: "https://other.example" })).toBe(403);
  expect(await statusWith(app, { origin: "http://127.0.0.1:1" })).toBe(403);
  expect(await statusWith(app, { origin: "null" })).toBe(403);
  expect(await statusWith(app, { "sec-fetch-site": "same-site" })).toBe(403);
});

test("the page may load and contact nothing but its own origin, and can't be framed", async () => {
  const app = await startApp();
  const policy = (await fetch(app.url())).headers.get("content-security-policy");
  expect(policy).toMatch(/default-src 'none'; script-src 'self';.*connect-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toMatch(/unsafe|\*|https?:/);
});

test("behind a proxy, a name is allowed however it is written, and a Host that lost its port is named as the cause", async () => {
  const app = await startApp();
  const hosts = ["Plain.test", "port.test:8443", "https://url.test/", "bücher.test", "fd00::1"];
  const http = createHttp(app.wired(), { token: TOKEN, hosts });
  for (const name of ["plain.test", "port.test:8443", "url.test", "xn--bcher-kva.test", "[fd00::1]"]) {
    expect([name, (await http.request(`http://${name}/api/health`)).status]).toEqual([name, 200]);
  }
  const refused = await http.request("http://port.test/api/health", { headers: { origin: "https://port.test:8443" } });
  expect((await refused.json()).error.message).toMatch(/from https:\/\/port.test:8443 to port.test.*Host header/);
  expect(() => createHttp(app.wired(), { token: TOKEN, hosts: ["*.test"] })).toThrow("WHETSTONE_ALLOWED_HOSTS");
});

test("the cookie counts beside a proxy's own password", async () => {
  const app = await startApp();
  const [cookie] = (await fetch(app.link(), { redirect: "manual" })).headers.get("set-cookie").split(";");
  const authorization = `Basic ${btoa("team:password")}`;
  expect([await statusWith(app, { authorization, cookie }), await statusWith(app, { authorization })]).toEqual([
    200, 401,
  ]);
});
