/** A token for chosen projects does not cover the global records. */
import assert from "node:assert/strict";
import { sha256Hex } from "../../../src/system/hash.ts";
import { startServer } from "../../support/mcp.ts";
import { SHOP, slowLine, teammate } from "../../support/team.ts";
import { scenario } from "../../support/world.ts";

/** 36 KB that do not compress to less than 16 KB, so the traffic shows them in any encoding. */
const BULKY = Array.from({ length: 4000 }, (_, index) => sha256Hex(`${index}`, 8)).join(" ");
const BULKY_AT_LEAST = 16_000;

scenario("a project's token sends the server no global record", async (host, another) => {
  const server = await startServer(host);
  const syncWithToken = async (name, ...flags) => {
    let bytesSent = 0;
    await using line = slowLine(server, (sent) => (bytesSent += sent.length, 0));
    const machine = another();
    machine.env.CARRYOVER_TOKEN = (await host.json(["token", "add", name, ...flags])).token;
    machine.configure(`mode: hybrid\nurl: ${line.url}\n`);
    const client = await teammate(machine);
    await client.remember("fact", `Global of ${name}`, BULKY, { global: true });
    await client.remember("fact", `Shop of ${name}`, "otters");
    await client.syncAll();
    return bytesSent;
  };
  const stored = () => host.files(/\/records\//).map((path) => path.split("/").at(-1));

  assert.ok(await syncWithToken("ada", "--project", SHOP) < BULKY_AT_LEAST);
  assert.deepEqual(stored(), ["shop-of-ada.md"]);
  assert.ok(await syncWithToken("bo") > BULKY_AT_LEAST);
  assert.deepEqual(stored(), ["global-of-bo.md", "shop-of-ada.md", "shop-of-bo.md"]);
});
