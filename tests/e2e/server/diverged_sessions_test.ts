/** One session may go on separately on two machines, so that neither copy is the start of the other. */
import assert from "node:assert/strict";
import { startServer } from "../../support/mcp.ts";
import { teammate } from "../../support/team.ts";
import { scenario } from "../../support/world.ts";

scenario("a session that differs on two machines loses no line", async (host, another) => {
  const { url } = await startServer(host);
  const [laptop, desktop] = [another(), another()];
  const clientWith = async (machine, messages) => {
    const client = await teammate(machine);
    await client.converse("talk", messages);
    machine.configure(`mode: hybrid\nurl: ${url}\nsyncSessions: true\n`);
    return client;
  };
  const short = ["Feed the otter", "The otter is fed"];
  const long = ["Count the tills", "There are nine", "Close them all", "All are closed"];
  const [first, second] = [await clientWith(laptop, short), await clientWith(desktop, long)];
  for (const client of [first, second, first]) await client.syncAll();
  for (const machine of [host, laptop, desktop]) {
    assert.deepEqual(machine.said().sort(), [...short, ...long].sort());
  }
});
