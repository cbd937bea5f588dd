/** Mirrors on two machines of one person. */
import assert from "node:assert/strict";
import { withClaudeMemory } from "../../support/host_memory.ts";
import { emptyRemote, teammate } from "../../support/team.ts";
import { excludes, scenario } from "../../support/world.ts";

async function machineOf(world, remote) {
  const member = await teammate(world);
  return { ...await withClaudeMemory(world, member.cwd), sync: () => member.sync(remote) };
}

scenario(
  "a person's change wins over the host's later edit on another machine",
  async (world, another) => {
    const remote = await emptyRemote(world);
    const [laptop, desktop] = [await machineOf(world, remote), await machineOf(another(), remote)];
    const writeNotes = async (body) => {
      for (const name of ["edited", "forgotten", "purged"]) {
        laptop.note(name, "project", `To be ${name}`, `${body} ${name}.`);
      }
      await laptop.stop();
    };
    await writeNotes("First");
    for (const machine of [laptop, desktop]) await machine.sync();
    await desktop.call("edit", { id: "fact-to-be-edited", body: "Mine." });
    await desktop.call("forget", { id: "fact-to-be-forgotten" });
    await desktop.call("forget", { id: "fact-to-be-purged", purge: true });
    await writeNotes("Second");
    for (const machine of [desktop, laptop, desktop]) await machine.sync();
    await writeNotes("Third");
    for (const machine of [laptop, desktop]) {
      assert.deepEqual(await machine.records(), [
        "fact-to-be-edited active: Mine.",
        "fact-to-be-forgotten archived: First forgotten.",
      ]);
    }
    excludes(world.files(/./).map((path) => Deno.readTextFileSync(path)).join(), "Second purged");
  },
);

scenario(
  "the same fact on two machines is one record, which follows either",
  async (world, another) => {
    const remote = await emptyRemote(world);
    const machines = [await machineOf(world, remote), await machineOf(another(), remote)];
    const settle = async () => {
      for (const machine of machines) await machine.import();
      for (const machine of [...machines, machines[0]]) await machine.sync();
    };
    for (const machine of machines) {
      machine.note(
        "a",
        "project",
        "The freeze",
        "It starts in March.",
      );
    }
    await settle();
    for (const [index, body] of ["Moved to April.", "Cancelled."].entries()) {
      machines[index].note("a", "project", "The freeze", body);
      await settle();
      await settle();
      for (const machine of machines) {
        assert.deepEqual(await machine.records(), [`fact-the-freeze active: ${body}`]);
      }
    }
  },
);
