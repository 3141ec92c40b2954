import { expect, test } from "vitest";
import { startTransfer } from "./support.ts";

test("expected outputs that don't fit the task's output schema are kept, with a warning that names their lines", async () => {
  const app = await startTransfer();
  const warningsFor = async (output_schema, file) => {
    const { id: task_id } = await app.call("create_task", { name: "Triage", output_schema });
    const { added, warnings } = await app.importFile("a.csv", file, { task_id });
    return { added, warnings };
  };
  const file = 'text,label\nLate,cards\nTwice,"{""queue"":""billing""}"\nLost,12\n';
  expect(await warningsFor({ type: "object", required: ["queue"] }, file)).toEqual({
    added: 3,
    warnings: [{ message: expect.stringContaining("output schema: it must be an object"), count: 2, lines: [2, 4] }],
  });
  expect(await warningsFor({ type: "string" }, file)).toEqual({ added: 3, warnings: [] });
});
