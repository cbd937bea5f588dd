import assert from "node:assert/strict";
import { renderBridge } from "../../../src/install/templates.ts";
import { inProcess } from "../../support/in_process.ts";
import { startServer } from "../../support/mcp.ts";
import { edit } from "../../support/prefilter.ts";
import { excludes, includes, posixScenario, scenario, write } from "../../support/world.ts";

async function addSubmodule(world, parent, name, path) {
  const source = await world.repo(name);
  await world.git(parent, "-c", "protocol.file.allow=always", "submodule", "add", source, path);
  const cwd = `${parent}/${path}`;
  await world.git(cwd, "remote", "set-url", "origin", `https://example.com/team/${name}.git`);
  return inProcess(world, { cwd });
}

/** `shop`, with the submodule `libs/api` and a trap on that submodule's generated files. */
async function shopWithApi(world) {
  const cwd = await world.repo("shop", "https://example.com/team/shop.git");
  const [shop, api] = [
    inProcess(world, { cwd }),
    await addSubmodule(world, cwd, "api", "libs/api"),
  ];
  write(`${api.cwd}/gen/client.ts`, "generated");
  const id = await shop.remember("trap", "Never edit the client", "Run make client", {
    path: ["libs/api/gen/**", "src/**"],
  });
  return { shop, api, id };
}

const editing = (memory, file) => ({ session_id: crypto.randomUUID(), ...edit(memory.cwd, file) });
const reminder = (memory, file) => memory.hook("pre-tool", "claude", editing(memory, file));

const running = (memory, command) => ({
  session_id: crypto.randomUUID(),
  cwd: memory.cwd,
  tool_name: "Bash",
  tool_input: { command },
});
const stopMigration = (shop, title, ...path) =>
  shop.remember("trap", title, title, { path, command: ["make migrate"], stop: true });

scenario("a parent's trap on a submodule's files stops its command there once", async (world) => {
  const { shop, api } = await shopWithApi(world);
  await stopMigration(shop, "Dump the database first", "libs/api/db/**");
  await stopMigration(shop, "Hidden: elsewhere", "src/**", "*.sql");
  const call = running(api, "make migrate");
  const reply = await api.hook("pre-tool", "claude", call);
  includes(reply, "stopped this command", "Dump the database", "repository shop, in db/**");
  excludes(reply, "Hidden");
  excludes(await api.hook("pre-tool", "claude", call), "stopped");
});

scenario("a parent's branch is not looked up in the submodule", async (world) => {
  const { shop, api } = await shopWithApi(world);
  await world.git(shop.cwd, "checkout", "-qb", "spike");
  await world.git(shop.cwd, "commit", "-qm", "Add the api");
  const id = await shop.remember("trap", "Specs come first", "Edit them", { path: ["libs/api"] });
  const texts = [api.text("brief"), api.text("get", { id }), reminder(api, "a.ts")];
  for (const text of await Promise.all(texts)) {
    includes(text, "Specs come first");
    excludes(text, "spike");
  }
});

scenario("a submodule gets the parent's traps on its files, and nothing else", async (world) => {
  const { shop, api, id } = await shopWithApi(world);
  const trap = (title, ...paths) => shop.remember("trap", title, title, { path: paths });
  const hidden = [
    await trap("Hidden: carts are cached", "src/**"),
    await trap("Hidden: has no paths"),
    await shop.remember("decision", "Hidden: use REST", "Simpler", { path: ["libs/api/**"] }),
  ];
  await trap("Hidden: bump the version", "README.md");
  await trap("Manifests are signed", "README.md", "libs/api/package.json");
  await trap("Queries need review", "*.sql");
  await trap("Front page is published", "libs/api/README.md");
  await shop.remember("trap", "Hidden: everywhere", "Closed", { path: ["libs/**"] })
    .then((id) => shop.call("forget", { id }));
  assert.equal(await api.remember("trap", "Never edit the client", "Ask the maintainers"), id);

  const brief = await api.text("brief");
  includes(brief, `parent-${id}`, "from the parent repository shop, in gen/**]", "maintainers");
  excludes(brief, "Hidden", "Queries need review");
  write(`${api.cwd}/db/up.sql`, "");
  includes(await api.text("brief"), "Queries need review");

  includes(
    await api.text("get", { id: `parent-${id}` }),
    "make client",
    "paths: gen/**",
    "parent repository shop",
  );
  includes(await api.text("get", { id }), "maintainers");
  includes(await api.text("why", { target: "gen/client.ts" }), `parent-${id}`);
  includes(await api.text("get", { id: "trap-queries-need-review" }), "paths: *.sql");
  for (const other of hidden.flatMap((id) => [id, `parent-${id}`])) {
    await assert.rejects(api.call("get", { id: other }), /No record/);
  }

  includes(await reminder(api, "gen/client.ts"), "make client", "parent repository shop");
  includes(await reminder(api, "README.md"), "Front page");
  excludes(await reminder(api, "README.md"), "Hidden", "Manifests");
  includes(await reminder(api, "package.json"), "Manifests");
  for (const file of ["docs/README.md", "src/cart.ts"]) {
    excludes(await reminder(api, file), "trap-");
  }
  await world.git(api.cwd, "mv", "README.md", "INDEX.md");
  includes(await reminder(api, "INDEX.md"), "Front page");
});

scenario(
  "nested submodules and worktrees get the traps, and a nested clone does not",
  async (world) => {
    const { shop, api, id } = await shopWithApi(world);
    const schema = await addSubmodule(world, api.cwd, "schema", "gen/schema");
    await api.remember("trap", "Schemas are versioned", "Add a file", { path: ["gen/schema"] });
    includes(await schema.text("brief"), `parent-parent-${id}`, "parent repository api, in **]");
    includes(await schema.text("get", { id: `parent-parent-${id}` }), "make client");
    await world.git(api.cwd, "worktree", "add", `${world.root}/tree`);
    includes(await inProcess(world, { cwd: `${world.root}/tree` }).text("brief"), "make client");

    await shop.remember("trap", "Libraries are pinned", "Bump them", { path: ["libs/**"] });
    await world.git(shop.cwd, "clone", await world.repo("other"), "libs/other");
    excludes(await inProcess(world, { cwd: `${shop.cwd}/libs/other` }).text("brief"), "pinned");
    world.configure(`ignore:\n  - ${shop.cwd}\n`);
    excludes(await api.text("brief"), "make client");
  },
);

posixScenario("the bridge lets an edit in a submodule reach the parent's trap", async (world) => {
  const { api } = await shopWithApi(world);
  const bridge = write(`${world.root}/bridge`, renderBridge(api.env, world.executable));
  // The first call rebuilds the word lists, which are older than the bridge.
  for (const file of ["README.md", "gen/client.ts"]) {
    const input = JSON.stringify(editing(api, file));
    const { out } = await world.exec("sh", [bridge, "pre-tool", "--host", "claude"], { input });
    assert.equal(out.includes("make client"), file === "gen/client.ts");
  }
});

posixScenario("the bridge does the same in a submodule's linked worktree", async (world) => {
  const { shop, api } = await shopWithApi(world);
  // A repository that was in place before it became a submodule keeps its own `.git` folder.
  const web = await world.repo("shop/libs/web", "https://example.com/team/web.git");
  await world.git(shop.cwd, "submodule", "add", "https://example.com/team/web.git", "libs/web");
  await shop.remember("trap", "Pages are generated", "Run make client", {
    path: ["libs/web/gen/**"],
  });
  const bridge = write(`${world.root}/bridge`, renderBridge(api.env, world.executable));
  for (const [index, submodule] of [api.cwd, web].entries()) {
    const cwd = `${world.root}/work/tree-${index}`;
    await world.git(submodule, "worktree", "add", "-q", cwd);
    for (const file of ["README.md", "README.md", "gen/client.ts"]) {
      const input = JSON.stringify(editing({ cwd }, file));
      const { out } = await world.exec("sh", [bridge, "pre-tool", "--host", "claude"], { input });
      assert.equal(out.includes("make client"), file === "gen/client.ts", submodule);
    }
  }
});

scenario(
  "a server gives the parent's traps only to a token for the parent",
  async (server, another) => {
    const [{ url }, world] = [await startServer(server), another()];
    world.configure(`mode: remote\nurl: ${url}\n`);
    const { shop, api, id } = await shopWithApi(world);
    await stopMigration(shop, "Dump the database first", "libs/api/**");
    includes(await api.hook("pre-tool", "claude", running(api, "make migrate")), "stopped this");
    includes(await api.text("brief"), "make client");
    includes(await reminder(api, "gen/client.ts"), "make client");
    includes(await api.text("get", { id: `parent-${id}` }), "make client");
    includes(await api.text("why", { target: "gen/client.ts" }), `parent-${id}`);

    await api.remember("fact", "Speaks JSON", "Only");
    const { token } = await server.json(`token add Ada --project ${(await api.open()).project.id}`);
    const limited = inProcess(world, { cwd: api.cwd, variables: { CARRYOVER_TOKEN: token } });
    excludes(await limited.text("brief") + await reminder(limited, "gen/client.ts"), "make client");
    await assert.rejects(limited.call("get", { id: `parent-${id}` }), /No record/);
  },
);
