import assert from "node:assert/strict";
import { httpClient, startServer } from "../../support/mcp.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

const SHOP = "git@example.com:team/shop.git";
const BANK = "git@example.com:team/bank.git";

const tokenFor = async (host, name, ...flags) =>
  (await host.json(["token", "add", name, ...flags])).token;

async function clientOf(machine, mode, { url }, token, name) {
  await machine.repo("shop", SHOP);
  machine.configure(`mode: ${mode}\nurl: ${url}\nauthor: ${name}\n`);
  machine.env.CARRYOVER_TOKEN = token;
  return machine;
}

async function statusFor({ url }, token) {
  const response = await fetch(`${url}/api`, { headers: { authorization: `Bearer ${token}` } });
  await response.body.cancel();
  return response.status;
}

scenario("each person's token decides their projects, rights and name", async (host, another) => {
  const tokens = [
    await tokenFor(host, "ada", "--project", SHOP),
    await tokenFor(host, "bo", "--project", "shop"),
    await tokenFor(host, "ci", "--project", "shop", "--read-only"),
  ];
  const server = await startServer(host, { env: { CARRYOVER_TOKEN: "the-shared-one" } });
  const ada = await clientOf(another(), "hybrid", server, tokens[0], "Ada L");
  const bo = await clientOf(another(), "remote", server, tokens[1], "Not Bo");
  const ci = await clientOf(another(), "remote", server, tokens[2], "ci");
  const cy = await clientOf(another(), "remote", server, "the-shared-one", "Cy");
  const bank = await cy.repo("bank", BANK);
  await cy.remember("trap", "Vault", "otters in the vault", "--project", bank);
  await cy.remember("trap", "Tills", "otters at the till");
  await ada.remember("trap", "Carts", "otters in carts");
  await ada.remember("trap", "Personal", "for me alone", "--global");
  await bo.remember("trap", "Shelves", "otters on shelves");
  await ada.ok("sync");

  const [ofAda, ofBo] = [
    await ada.ok("brief"),
    await bo.context("session-start", { session_id: "s" }),
  ];
  includes(ofAda, "by bo]", "by Cy]", "for me alone");
  includes(ofBo, "by ada]", "by Cy]");
  excludes(ofAda, "by ada", "by Ada");
  excludes(ofBo, "by bo");
  const found = await bo.ok("search otters --all-projects", { cwd: bo.home });
  includes(found, "trap-carts");
  excludes(found, "vault", "bank");
  const refused = await bo.run("list", { cwd: await bo.repo("bank", BANK) });
  assert.equal(refused.code, 1);
  includes(refused.err, "not for that project");

  await claudeSession(ci).user("A robot's request").fire("stop");
  includes(await ci.context("session-start", { session_id: "s" }), "otters in carts");
  includes((await ci.run(["remember", "From a robot"])).err, "read-only");
  includes((await ci.run("doctor")).out, "set capture to off");
  excludes(host.stored(), ...tokens, "for me alone", "robot", "Not Bo");

  await host.ok("token revoke Bo");
  includes((await bo.run("list")).err, "CARRYOVER_TOKEN");
  const { tokens: listed } = await host.json("token list");
  assert.deepEqual(listed.map(({ name, readOnly }) => [name, readOnly]), [["ada", false], [
    "ci",
    true,
  ]]);
});

scenario("an MCP client gets what its own token has, whoever began the session", async (host) => {
  const bank = await host.repo("bank", BANK);
  await host.remember("trap", "Vault", "otters in the vault");
  await host.repo("other", "git@example.org:team/bank.git").then((cwd) =>
    host.ok(["remember", "x"], { cwd })
  );
  const news = [{ at: Date.now(), text: "global-trap-vault came in" }];
  write(`${host.store}/state/news/global.json`, JSON.stringify(news));
  const wide = await tokenFor(host, "admin");
  const token = await tokenFor(host, "ada", "--project", SHOP);
  const { url } = await startServer(host);
  const { client, call } = await httpClient(url, { token });
  const { id } = await host.json("project", { cwd: bank });
  for (const project of [undefined, "bank", id, BANK, "/no/path"]) {
    const { isError, text } = await call("search", { project, query: "otters" });
    assert.ok(isError, text);
    excludes(text, "bank-", "vault");
  }
  const first = await call("remember", {
    project: "shop",
    kind: "trap",
    title: "Carts",
    body: "otters",
  });
  excludes(first.text, "vault");
  includes((await call("get", { project: SHOP, id: "trap-carts" })).text, "by agent (ada)");
  await client.close();

  const admin = await httpClient(url, { token: wide });
  const searchWith = async (secret) =>
    await (await fetch(`${url}/mcp`, {
      method: "POST",
      headers: {
        "authorization": `Bearer ${secret}`,
        "mcp-session-id": admin.client.transport.sessionId,
        "content-type": "application/json",
        "accept": "application/json, text/event-stream",
      },
      body: JSON.stringify({
        ...{ jsonrpc: "2.0", id: 1, method: "tools/call" },
        params: { name: "search", arguments: { project: id, query: "otters" } },
      }),
    })).text();
  includes(await searchWith(wide), "trap-vault");
  includes(await searchWith(token), "not for that project");
  await admin.client.close();
});

scenario(
  "a server with tokens stays shut when the last one is revoked, or its file breaks",
  async (host) => {
    const server = await startServer(host);
    assert.equal(await statusFor(server, "any"), 401);
    const token = await tokenFor(host, "ada");
    assert.deepEqual([await statusFor(server, token), await statusFor(server, "any")], [200, 401]);
    const path = `${host.store}/state/tokens.json`;
    assert.equal(await statusFor(server, JSON.parse(read(path)).tokens[0].hash), 401);
    for (
      const [args, named] of [
        [["add", "ADA"], "token revoke ada"],
        [["add", "bo", "--project", "shpo"], "shpo"],
        [["add", "bo", "--project", ""], "empty"],
        [["add", "b\no"], "one line"],
        [["revoke", "bo"], "No token"],
      ]
    ) includes((await host.run(["token", ...args])).err, named);
    await host.ok("token revoke ada");
    assert.equal(await statusFor(server, token), 401);
    assert.equal(await statusFor(await startServer(host), token), 401);
    write(path, "{");
    assert.equal(await statusFor(server, token), 500);
    Deno.removeSync(path);
    assert.equal(await statusFor(server, token), 401);
  },
);

scenario("sync and status say what a read-only token keeps here", async (host, another) => {
  const token = await tokenFor(host, "ci", "--project", SHOP, "--read-only");
  const ci = await clientOf(another(), "hybrid", await startServer(host), token, "ci");
  excludes(await ci.ok("sync"), "not synced");
  await ci.remember("trap", "Carts", "otters in carts");
  for (const command of ["sync", "status"]) {
    includes(await ci.ok(command), "token does not allow 1 change made here");
  }
  excludes(host.stored(), "otters");
});

scenario(
  "sync reports what arrived although the server refuses another project",
  async (host, another) => {
    const token = await tokenFor(host, "ada", "--project", SHOP);
    const server = await startServer(host, { env: { CARRYOVER_TOKEN: "the-shared-one" } });
    const ada = await clientOf(another(), "hybrid", server, token, "Ada");
    const cy = await clientOf(another(), "remote", server, "the-shared-one", "Cy");
    const shop = ada.cwd;
    await ada.remember("trap", "Vault", "otters", "--project", await ada.repo("bank", BANK));
    await cy.remember("trap", "Tills", "otters at the till", "--severity", "critical");
    const { code, out, err } = await ada.run("sync", { cwd: shop });
    assert.equal(code, 1);
    includes(err, "not for that project");
    includes(out, "received: trap-tills");
  },
);
