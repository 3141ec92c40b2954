// @module-tag slow
import fc from "fast-check";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { answerRightly, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { nearlyValid } from "./generate-requests.ts";
import { readSpec } from "./spec.ts";

const { FUZZ_SEED = "1", FUZZ_RUNS = "12" } = process.env;

test("generated bad requests against every route never give a 500", async () => {
  const model = await startModel((request) => (request.conversationId ? "Hello." : answerRightly(request)));
  const app = await startApp({ model });
  const suite = await makeEval(app, { items: 12 });
  const [other, { job }] = [await suite.addRunConfig({ system: "Be brief." }), await suite.run()];
  const upload = await app.call("upload_file", { name: "a.csv" }, { file: "text,label\nHello,greeting\n" });
  const known = {
    ...suite.ids,
    baseline_id: suite.config.id,
    candidate_id: other.id,
    prompt_id: other.prompt_id,
    item_id: suite.items[0].id,
    upload_id: upload.id,
    conversation_id: (await app.call("create_conversation")).id,
    job_id: job.id,
    id: job.id,
    model: "custom/task",
  };
  const { spec, operations } = await readSpec(app);
  const requestsFor = nearlyValid(spec, known);
  const deletes = ({ operationId }) => operationId.startsWith("delete_");
  const statuses = [];
  const failures = [];

  for (const operation of [...operations.filter((one) => !deletes(one)), ...operations.filter(deletes).reverse()]) {
    for (const [path, init] of fc.sample(requestsFor(operation), {
      seed: Number(FUZZ_SEED),
      numRuns: Number(FUZZ_RUNS),
    })) {
      const response = await app.request(path, init);
      statuses.push(response.status);
      if (response.status >= 500) failures.push(`${init.method} ${path.slice(0, 300)} ${init.body?.slice(0, 300)}`);
      if (response.headers.get("content-type") === "text/event-stream") await response.body.cancel();
      else if (response.ok) await response.arrayBuffer();
      else {
        const { error } = await response.json();
        expect(error).toMatchObject({ code: expect.any(String), message: expect.any(String) });
        expect(error.message).not.toMatch(/Too (small|big)|Invalid \w+|Unrecognized|received|must NOT/);
      }
    }
  }
  expect(failures).toEqual([]);
  // Requests that all failed validation would show nothing about the code behind it.
  expect(statuses.filter((status) => status < 300).length).toBeGreaterThan(statuses.length / 5);
});

test("a request that is too large, too deep or not JSON is refused with the cause, and stores nothing", async () => {
  const app = await startApp();
  const refusal = async (body: string | Uint8Array) => {
    const response = await app.request("/api/tasks", { method: "POST", body });
    return `${response.status} ${(await response.json()).error.message}`;
  };
  expect(await refusal(JSON.stringify({ name: "x".repeat(9 * 2 ** 20) }))).toMatch(/^413 .*over 8 MiB/);
  expect(await refusal(`{"name":"x","input_schema":${"[".repeat(100_000)}${"]".repeat(100_000)}}`)).toMatch(
    /^400 .*more than 64 levels/,
  );
  expect(await refusal('{"name": sk-secret}')).toBe("400 The request's body is not valid JSON in UTF-8.");
  expect(await refusal(Buffer.from('{"name":"caf\xe9"}', "latin1"))).toMatch(/^400 .*UTF-8/);
  expect(await refusal('{"nmae":"x"}')).toMatch(/^400 There is no field "nmae". The fields are: project_id, name/);
  expect(await refusal("{}")).toBe("400 name is required.");
  expect((await app.call("list_tasks")).items).toEqual([]);
});

test("a message of 100,000 characters is the longest that is taken", async () => {
  const app = await startApp();
  const { id } = await app.call("create_conversation");
  const refusal = await app.refusal("send_message", { id, content: "x".repeat(100_001) });
  expect(refusal).toMatchObject({ status: 400, message: expect.stringMatching(/100,?000/) });
  expect(await app.call("send_message", { id, content: "x".repeat(100_000) })).toHaveProperty("message_id");
});
