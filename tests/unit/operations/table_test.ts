import assert from "node:assert/strict";
import { apiOperations } from "../../../src/operations/table.ts";

const operationNamed = (wanted) => apiOperations().find(({ name }) => name === wanted);

Deno.test("no two operations have one name", () => {
  const names = apiOperations().map(({ name }) => name);
  assert.deepEqual(names, [...new Set(names)]);
});

Deno.test("a server keeps every field of a hook's request for a brief", async () => {
  const request = {
    budget: 4000,
    query: "otters",
    standpoint: { branch: "main", own: "claude-a" },
    handoffOnly: "claude-b",
    notices: ["Also active"],
    trapsOnly: true,
    since: { at: 1, session: "claude-a" },
    exact: true,
    reminds: true,
  };
  const compose = operationNamed("compose");
  assert.deepEqual(await compose.parse({ ...request, unknown: 1 }), request);
  await assert.rejects(compose.parse({ budget: "much" }), /budget must be of type/);
});
