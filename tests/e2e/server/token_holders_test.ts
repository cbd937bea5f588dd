/** What a token's holder may reach, and what the holder's client sends. */
import assert from "node:assert/strict";
import { linkProjects } from "../../../src/sync/link.ts";
import { startServer } from "../../support/mcp.ts";
import { SHOP, slowLine, teammate } from "../../support/team.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

const addToken = async (host, ...args) => (await host.json(["token", "add", ...args])).token;

function remoteClient(machine, { url }, token) {
  if (token) machine.env.CARRYOVER_TOKEN = token;
  machine.configure(`mode: remote\nurl: ${url}\n`);
  return teammate(machine);
}

scenario(
  "a token follows its project into the project that it is linked to",
  async (host, another) => {
    const [shop, store] = [await teammate(host), await teammate(host, "store")];
    await shop.remember("fact", "Carts", "otters in carts");
    await store.remember("fact", "Tills", "otters at the till");
    const token = await addToken(host, "ada", "--project", SHOP);
    await linkProjects((await shop.open()).context, shop.project.id, store.project.id);
    const ada = await remoteClient(another(), await startServer(host), token);
    includes(await ada.text("list"), "fact-carts", "fact-tills");
  },
);

scenario(
  "a token named as the server's user, in any case, is that person's",
  async (host, another) => {
    host.configure("author: Ada\n");
    const owner = await teammate(host);
    const server = await startServer(host);
    const ada = await remoteClient(another(), server, await addToken(host, "ada"));
    const bo = await remoteClient(another(), server, await addToken(host, "bo"));
    await ada.remember("preference", "Otter care", "for Ada alone");
    includes(await owner.text("list"), "preference-otter-care");
    excludes(await bo.text("list"), "preference-otter-care");
  },
);

scenario("a new token does not share the preferences under its name", async (host, another) => {
  const owner = await teammate(host);
  await owner.remember("fact", "Carts", "otters in carts");
  owner.type(
    "preference/otter-care",
    "---\ntitle: Otter care\nauthor: ada\n---\n\nfor Ada alone\n",
  );
  const server = await startServer(host);
  const ada = await remoteClient(another(), server, await addToken(host, "ada"));
  const bo = await remoteClient(another(), server, await addToken(host, "bo"));
  includes(await ada.text("list"), "preference-otter-care");
  excludes(await bo.text("list"), "preference-otter-care");
});

scenario("the word Bearer is read in any letter case", async (host) => {
  const { url } = await startServer(host);
  const headers = { authorization: `bearer ${host.env.CARRYOVER_TOKEN}` };
  const response = await fetch(`${url}/api`, { headers });
  await response.body.cancel();
  assert.equal(response.status, 200);
});

scenario("a search in remote mode sends the server no secret", async (host, another) => {
  const requests = [];
  await using line = slowLine(await startServer(host), (sent) => (requests.push(sent), 0));
  const client = await remoteClient(another(), line);
  await client.call("search", { query: "login fails with PASS=Tr0ub4dor" });
  includes(requests.join(), "login fails with PASS=[redacted]");
  excludes(requests.join(), "Tr0ub4dor");
});
