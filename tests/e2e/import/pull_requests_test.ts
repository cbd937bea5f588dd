/** `import` adds pull requests' addresses to sessions that were stored without them. */
import assert from "node:assert/strict";
import { startServer } from "../../support/mcp.ts";
import { emptyRemote, SHOP } from "../../support/team.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { read, readJson, scenario, write } from "../../support/world.ts";

const ADDRESS = "https://github.com/acme/shop/pull/9";

/** Imports a session on `client`, and makes the vault and the cursor as reader 3 left them. */
async function storeWithoutAddress(client, vaultOwner = client) {
  await client.repo("shop", SHOP);
  claudeSession(client).user("Open a pull request for the export")
    .tool("Bash", { command: "gh pr create --fill" }, ADDRESS).agent("Opened.").user("Thanks");
  await client.ok("import");
  const [session] = vaultOwner.files(/\/sessions\//);
  write(session, read(session).replace(/.*"pull-request".*\n/, ""));
  for (const cursor of client.files(/\/cursors\//, "state")) {
    const { size } = Deno.statSync(session);
    write(cursor, JSON.stringify({ ...readJson(cursor), reader: 3, size }));
  }
}

function assertStoredOnce(world) {
  assert.deepEqual(
    world.entries().map(({ type, text }) => type === "pull-request" ? text : type).sort(),
    ["agent", ADDRESS, "result", "session", "tool", "user", "user"],
  );
}

scenario("import adds the address once, and sync carries it", async (world, another) => {
  await storeWithoutAddress(world);
  const [other, remote] = [another(), await emptyRemote(world)];
  await other.repo("shop", SHOP);
  const sync = (one) => one.ok(["sync", "--remote", remote, "--sessions", "--project", "."]);
  await sync(world);
  await sync(other);
  assert.equal((await world.json("import")).corrected, 0);
  for (const one of [world, other, world]) await sync(one);
  await world.ok("import");
  for (const one of [world, other]) assertStoredOnce(one);
});

scenario("in remote mode import adds the address on the server", async (host, another) => {
  const client = another();
  client.configure(`mode: remote\nurl: ${(await startServer(host)).url}\n`);
  await storeWithoutAddress(client, host);
  await client.ok("import");
  Deno.removeSync(`${client.store}/state/cursors`, { recursive: true });
  await client.ok("import");
  assertStoredOnce(host);
});
