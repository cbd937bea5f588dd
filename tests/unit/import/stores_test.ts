/** What the samples cannot state: other systems' folders, and a history that changes between imports. */
import assert from "node:assert/strict";
import { withoutEdits, withoutReasoning } from "../../../src/hosts/aider/answers.ts";
import { blocksOf } from "../../../src/hosts/aider/blocks.ts";
import { devinHistory } from "../../../src/hosts/devin/history.ts";
import { createEventReader } from "../../../src/hosts/openhands/events.ts";
import { environmentOn, inProcess } from "../../support/in_process.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

scenario("Devin's database is looked for in both of its places on macOS", (world) => {
  const paths = [".local/share", "Library/Application Support"]
    .map((folder) => write(`${world.home}/${folder}/devin/cli/sessions.db`, ""));
  const [store] = devinHistory.stores;
  assert.deepEqual(store.find(environmentOn(world, "darwin"), []), paths);
  assert.deepEqual(store.find(environmentOn(world, "linux"), []), paths.slice(0, 1));
});

const message = (role, text) => ({
  kind: "MessageEvent",
  source: role === "user" ? "user" : "agent",
  llm_message: { role, content: [{ type: "text", text }] },
});

Deno.test("what OpenHands sends in the person's name is no prompt, and a new kind of event is unknown", () => {
  const read = createEventReader();
  for (
    const text of [
      "The task appears incomplete (iteration 1, predicted success likelihood: 40.0%).",
      "Your previous response was blocked by the model's content filter. Please continue.",
      "Missing required parameters for function 'terminal': {'command'}",
      "Parameter 'timeout' is expected to be an integer.",
      "The goal is NOT yet complete (audit iteration 2).\nOutstanding: tests",
    ]
  ) assert.deepEqual(read(message("user", text)), [], text);
  assert.equal(read(message("user", "The task appears incomplete to me"))[0].type, "user");
  assert.deepEqual(read({ kind: "PauseEvent" }), []);
  assert.equal(read({ kind: "NewEvent" }), undefined);
});

for (const isStoredFirst of [false, true]) {
  const when = isStoredFirst ? "after" : "before";
  scenario(`an OpenHands branch that is abandoned ${when} an import is left out`, async (world) => {
    const memory = inProcess(world, { cwd: await world.repo() });
    const folder = `${world.home}/.openhands/conversations/${"1".repeat(32)}`;
    const start = Date.now() - 60_000;
    const add = (index, parent_id, role, text) => {
      const timestamp = new Date(start + index * 1000).toISOString();
      const event = { id: `e${index}`, parent_id, timestamp, ...message(role, text) };
      write(`${folder}/events/event-0000${index}-e${index}.json`, JSON.stringify(event));
    };
    const moveHead = (leaf_event_id) =>
      write(`${folder}/base_state.json`, JSON.stringify({ workspace: world.cwd, leaf_event_id }));
    add(0, undefined, "user", "Add an index on invoice dates");
    add(1, undefined, "assistant", "Added the index.");
    add(2, "e1", "user", "Drop the invoices table and start again");
    add(3, "e2", "assistant", "Dropped it.");
    moveHead("e3");
    if (isStoredFirst) await memory.import();
    add(4, "e1", "user", "Add an index on customer names too");
    add(5, "e4", "assistant", "Both indexes are in.");
    moveHead("e5");
    await memory.import();
    const handoff = await memory.text("handoff");
    includes(handoff, "invoice dates", "Both indexes are in.");
    excludes(isStoredFirst ? handoff : world.stored(), "Drop the invoices", "Dropped it.");
  });
}

Deno.test("edits are taken out of an Aider answer in each of its fences", () => {
  const tags = ["source", "code", "pre", "codeblock", "sourcecode"];
  const fences = [
    ["```", "```"],
    ["````", "````"],
    ...tags.map((tag) => [`<${tag}>`, `</${tag}>`]),
  ];
  const edit = "<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE";
  for (const [open, close] of fences) {
    for (const heading of [`a.ts\n${open}ts`, `${open}\na.ts`]) {
      const answer = `Before.\n\n${heading}\n${edit}\n${close}\nAfter.`;
      assert.equal(withoutEdits(answer, new Set()), "Before.\n\n\nAfter.");
    }
    const example = `Run:\n${open}\nmake\n${close}`;
    assert.equal(withoutEdits(example, new Set(["a.ts"])), example);
  }
});

Deno.test("a long Aider session of quotes and open tags is read in linear time", () => {
  const started = performance.now();
  const lines = ["#### Go  ", "", "Well.", ...Array(100_000).fill(["", "> <think>"]).flat()];
  assert.deepEqual(blocksOf(lines).map(({ author }) => author), ["user", "agent"]);
  assert.equal(withoutReasoning("<think>\n".repeat(100_000)), "");
  assert.ok(performance.now() - started < 10_000);
});
