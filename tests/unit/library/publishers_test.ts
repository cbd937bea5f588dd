import assert from "node:assert/strict";
import { publisherFor, PUBLISHERS } from "../../../mod.ts";
import { toolOperations } from "../../../src/operations/table.ts";
import { includes, read, scenario, snapshot } from "../../support/world.ts";

const contextOf = (world, log) => ({
  config: { memoryDir: "/srv/vault" },
  skillsRoot: "/srv/skills",
  env: world.env,
  log,
});

for (const hostId of ["claude", "codex", "hermes"]) {
  scenario(
    `the ${hostId} publisher writes once where its host reads, and takes it out again`,
    async (world) => {
      const publisher = PUBLISHERS[hostId];
      const logged = [];
      const context = contextOf(world, (line) => logged.push(line));
      assert.equal(publisher.isHostAvailable(world.env), false);
      const { extensionRoot, filesWritten } = await publisher.publish(context);
      includes(extensionRoot, `${world.home}/.${hostId}`);
      const own = filesWritten.filter((path) => path.startsWith(extensionRoot));
      assert.ok(own.some((path) => read(path) === publisher.renderInstructions(context)));
      assert.equal(logged.length, filesWritten.length);
      includes(
        publisher.renderInstructions(context),
        "/srv/vault/projects/",
        ...toolOperations().map(({ name }) => `\`${name}\``),
      );
      assert.deepEqual(await publisher.publish(context), {
        hostId,
        extensionRoot,
        filesWritten: [],
        skipped: filesWritten,
      });
      await publisher.unpublish(world.env);
      assert.deepEqual(snapshot(world.home, [".carryover"]), {});
    },
  );
}

scenario(
  "Codex's extension follows CODEX_HOME, and has its sandbox rules and citation form",
  (world) => {
    const codex = publisherFor("codex");
    assert.equal(
      codex.resolveExtensionRoot({ ...world.env, CODEX_HOME: `${world.root}/c` }),
      `${world.root}/c/memories/extensions/carryover`,
    );
    includes(
      codex.renderInstructions(contextOf(world)),
      "## Sandbox",
      "<oai-mem-citation>",
      "/srv/skills",
    );
    for (const unknown of ["nobody", "constructor", ""]) {
      assert.equal(
        publisherFor(unknown),
        undefined,
      );
    }
  },
);
