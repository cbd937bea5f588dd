/** What the samples of the editors' hosts cannot state. */
import assert from "node:assert/strict";
import { findHost } from "../../../src/hosts/catalog.ts";
import { detectStore } from "../../../src/import/recognise.ts";
import { inProcess } from "../../support/in_process.ts";
import { sample } from "../../support/samples.ts";
import { scenario, write } from "../../support/world.ts";
import { READERS } from "../../support/readers.ts";

scenario("a task outside its host's folders is known as Cline's or Roo's by its text", (world) => {
  const names = ["task.story.json", "task.commands.story.json"].map((name) => `cline/${name}`)
    .concat("roo/history.story.json", "roo/commands.story.json");
  for (const name of names) {
    const path = write(`${world.root}/saved/api_conversation_history.json`, sample(world, name));
    assert.equal(detectStore(path).host.id, name.split("/")[0], name);
    for (const id of ["cline", "roo"]) assert.equal(detectStore(path, [findHost(id)]).host.id, id);
  }
});

scenario(
  "a Cline task that was stored as Roo's is neither doubled, nor brought back once purged",
  async (world) => {
    await world.repo();
    const path = write(
      `${world.root}/saved/api_conversation_history.json`,
      sample(world, "cline/task.story.json"),
    );
    await world.ok(["import", "--host", "roo", path]);
    assert.equal((await world.json(["import", path])).entries, 0);
    await world.ok("forget roo-saved --purge");
    await world.ok(["import", path]);
    assert.deepEqual(world.entries(), []);
  },
);

for (
  const [host, notice] of [
    ["cursor", "Briefly inform the user about the task result and perform any follow-up actions."],
    ["vscode", "[Terminal 1f notification: command completed.]\nTerminal output:\n3 passed"],
  ]
) {
  scenario(`a notice that ${host} gives the prompt hook is not the person's`, async (world) => {
    const memory = inProcess(world);
    const base = { session_id: "s", cwd: world.cwd, workspace_roots: [world.cwd] };
    for (const prompt of ["Add refunds", notice]) {
      await memory.hook("prompt", host, { ...base, prompt });
    }
    assert.deepEqual(world.said(), ["Add refunds"]);
  });
}

Deno.test("a Cursor turn that ends in an error was cut off", () => {
  const { read } = READERS.cursor;
  assert.deepEqual(read({ type: "turn_ended", status: "success" }, {}), []);
  assert.deepEqual(read({ type: "turn_ended", status: "error" }, {}), [
    { type: "turn-end", interrupted: true },
  ]);
});

Deno.test("an error in Cline's CLI cuts the turn off, and is no answer", () => {
  const message = {
    role: "assistant",
    content: "Unauthorized",
    metadata: { displayRole: "error" },
  };
  const turns = READERS.cline.readItem(message);
  assert.deepEqual(turns.map(({ type, interrupted }) => [type, interrupted]), [["turn-end", true]]);
});

Deno.test("an edit that failed in Cline's CLI is no success, though it has no error flag", () => {
  const outcomeOf = (success) => {
    const content = JSON.stringify({ query: "edit:cart.ts", result: "", success });
    const block = { type: "tool_result", tool_use_id: "c", name: "editor", content };
    return READERS.cline.readItem({ role: "user", content: [block] })[0].outcome;
  };
  assert.deepEqual([true, false].map(outcomeOf), ["passed", "failed"]);
});
