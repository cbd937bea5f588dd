/** What passed in recent sessions counts for more than what passed in earlier sessions. */
import assert from "node:assert/strict";
import { steps, storyOf } from "../../support/story.ts";
import { scenario } from "../../support/world.ts";

/** The lessons after sessions that each ran one command. `runs` are oldest first. */
async function lessonsAfter(world, ...runs) {
  const story = await storyOf(world);
  for (const [sessions, command] of runs) {
    for (let session = 0; session < sessions; session++) {
      await story.session(["Add CSV export to the invoices page", steps.run(command)]);
    }
  }
  return (await story.call("lessons")).lessons.map(({ text }) => text);
}

scenario("four recent sessions outweigh five earlier ones in a command's form", async (world) => {
  assert.deepEqual(await lessonsAfter(world, [5, "pytest -q"], [4, "pytest -q -x"]), [
    "test: `pytest -q -x`",
  ]);
});

scenario("four recent sessions outweigh five earlier ones in the order", async (world) => {
  assert.deepEqual(await lessonsAfter(world, [5, "pytest"], [4, "cargo test"]), [
    "test: `cargo test`",
    "test: `pytest`",
  ]);
});

scenario("one recent session does not outweigh a habit", async (world) => {
  assert.deepEqual(await lessonsAfter(world, [2, "pytest -q -x"], [1, "pytest -q"]), [
    "test: `pytest -q -x`",
  ]);
});

scenario(
  "a command is forgotten after twenty sessions that ran other checks",
  async (world, another) => {
    const [old, recent] = ["lint: `make lint`", "test: `pytest`"];
    assert.deepEqual(await lessonsAfter(world, [1, "make lint"], [19, "pytest"]), [recent, old]);
    assert.deepEqual(await lessonsAfter(another(), [1, "make lint"], [20, "pytest"]), [recent]);
  },
);
