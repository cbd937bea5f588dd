/** Stores that a tool's settings have moved, renamed or filed under another key. */
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { mempalace } from "../../../src/import/tools/mempalace.ts";
import { database, markdown, switching, unpack } from "../../support/memory_tools.ts";
import { includes, scenario, write } from "../../support/world.ts";

scenario("MemPalace's folder is looked for in MemPalace's order", async (world) => {
  const found = async (variables) => {
    const env = world.environment();
    const stores = await mempalace.find({ ...env, variables: { ...env.variables, ...variables } });
    return stores.map(({ path }) => path);
  };
  const palaceIn = (folder) => [write(`${world.home}/${folder}/palace/chroma.sqlite3`, "")];
  write(`${world.home}/.mempalace/locks/a`, "");
  const [usual, xdg, named] = [".config/mempalace", "xdg/mempalace", "named"].map(palaceIn);
  assert.deepEqual(await found({ XDG_CONFIG_HOME: "xdg" }), usual);
  assert.deepEqual(await found({ XDG_CONFIG_HOME: `${world.home}/xdg` }), xdg);
  const older = palaceIn(".mempalace");
  assert.deepEqual(await found({ XDG_CONFIG_HOME: `${world.home}/xdg` }), older);
  assert.deepEqual(await found({ MEMPALACE_CONFIG_DIR: "~/named" }), named);
});

const settle = ({ home }, settings) =>
  write(`${home}/.mempalace/config.json`, JSON.stringify(settings));

scenario("MemPalace's collection is the one that its settings name", async (world) => {
  const memory = switching(world, {
    cwd: await world.repo("shop", "git@example.com:acme/shop.git"),
  });
  const palace = new DatabaseSync(
    unpack("chroma.sqlite3", `${world.home}/.mempalace/palace/chroma.sqlite3`),
  );
  palace.exec("UPDATE collections SET name = 'mine' WHERE name = 'mempalace_drawers'");
  palace.close();
  includes((await memory.from("mempalace")).errors[0].message, "no collection");
  settle(world, { collection_name: "mine" });
  await memory.from("mempalace");
  assert.equal((await memory.kinds())["shop: Keep baskets in Redis"], "decision");
});

scenario("MemPalace's SQLite backend is read, and a server's is named", async (world) => {
  const memory = switching(world, {
    cwd: await world.repo("shop", "git@example.com:acme/shop.git"),
  });
  const drawer = (collection_id, id, document, more) => ({
    ...{ collection_id, id, document },
    metadata_json: JSON.stringify({ wing: "shop", room: "decisions", ...more }),
  });
  database(`${world.home}/.mempalace/palace/sqlite_exact.sqlite3`, {
    collections: [{ id: 1, name: "mempalace_closets" }, { id: 2, name: "mempalace_drawers" }],
    documents: [
      drawer(1, "a", "An index entry"),
      drawer(2, "c", "in Redis", { parent_drawer_id: "d", chunk_index: 1 }),
      drawer(2, "b", "Keep baskets ", { parent_drawer_id: "d", chunk_index: 0 }),
    ],
  }).close();
  settle(world, { backend: "qdrant" });
  includes((await memory.from("mempalace")).errors[0].message, 'the backend "qdrant"');
  assert.deepEqual(await memory.kinds(), {});
  settle(world, { backend: "sqlite_exact" });
  assert.deepEqual((await memory.from("mempalace")).errors, []);
  assert.deepEqual(await memory.kinds(), { "shop: Keep baskets in Redis": "decision" });
});

scenario("Remnic's hash of a remote with a port is matched, from another folder", async (world) => {
  const shop = await world.repo("shop", "ssh://git@example.com:2222/team/shop.git");
  await switching(world, { cwd: shop }).remember("fact", "Known", "to the vault");
  const memory = switching(world, { cwd: await world.repo("blog") });
  write(
    `${world.home}/.remnic/memory/namespaces/default-project-origin-e52f5529/reasoning-traces/a.md`,
    markdown({ id: "a", category: "reasoning_trace" }, "The total was rounded twice."),
  );
  assert.deepEqual((await memory.from("remnic")).errors, []);
  assert.equal((await memory.kinds())["shop: The total was rounded twice"], "fact");
});
