/** One contract for the three modes. The client runs in this process, the server as the executable. */
import assert from "node:assert/strict";
import { statePath } from "../../../src/home/state.ts";
import { memoryOf } from "../../../src/operations/routing/memory.ts";
import { inProcess } from "../../support/in_process.ts";
import { startServer } from "../../support/mcp.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";
import {
  appendToSessionOperation,
  pathTrapsOperation,
  promptRecallOperation,
} from "../../../src/operations/hook_operations.ts";

const MODES = {
  local: { hasLocalVault: true, usesServer: false },
  hybrid: { hasLocalVault: true, usesServer: true },
  remote: { hasLocalVault: false, usesServer: true },
};

for (const [mode, traits] of Object.entries(MODES)) {
  scenario(`${mode} memory briefs, reminds, recalls and stores`, async (world, another) => {
    const host = another();
    const server = traits.usesServer && await startServer(host);
    if (server) world.configure(`mode: ${mode}\nurl: ${server.url}\nsyncSessions: true\n`);
    const client = inProcess(world);
    const { context, project } = await client.open();
    const memory = memoryOf(context);
    assert.deepEqual(
      { hasLocalVault: memory.hasLocalVault, usesServer: memory.usesServer },
      traits,
    );
    const briefFile = write(statePath(client.env, "briefFile", project.id), "");

    const id = await client.remember("trap", "Otter feeding", "Wear gloves", { path: ["src/**"] });
    assert.deepEqual((await memory.brief(project, { budget: 4000 })).ids, [id]);
    assert.deepEqual(
      (await memory.run(pathTrapsOperation, project, { paths: ["src/a.ts"], had: [] })).ids,
      [
        id,
      ],
    );
    assert.deepEqual(
      (await memory.run(pathTrapsOperation, project, { paths: ["a.md"], had: [] })).ids,
      [],
    );
    assert.deepEqual(
      (await memory.run(promptRecallOperation, project, { prompt: "otter feeding", had: [] })).ids,
      [
        id,
      ],
    );
    includes(read(briefFile), "Wear gloves");

    const text = "Clean the heron's pond";
    const entries = [{ id: "a1", at: Date.now(), type: "user", text, hash: "", length: 1 }];
    const store = () =>
      memory.run(appendToSessionOperation, project, {
        start: { host: "claude", session: "s" },
        entries,
      });
    assert.deepEqual([(await store()).added, (await store()).added], [1, 0]);
    includes(read(briefFile), text);
    assert.equal(memory.unsentProjects().length, Number(mode === "hybrid"));
    assert.equal(await memory.syncWithServer(undefined, 10_000), undefined);
    assert.deepEqual(memory.unsentProjects(), []);
    assert.deepEqual(world.said(), traits.hasLocalVault ? [text] : []);
    assert.deepEqual(host.said(), traits.usesServer ? [text] : []);

    await client.call("forget", { id, purge: true });
    excludes(world.stored() + (server ? host.stored() : ""), "Wear gloves");

    if (server) await server.stop();
    const saving = client.remember("fact", "Offline", "Saved without the server");
    if (traits.hasLocalVault) assert.equal(await saving, "fact-offline");
    else await assert.rejects(saving, { code: "REMOTE_UNREACHABLE" });
  });
}
