/** Every call that a server offers, made with a token that lacks a project or the right to write. */
import assert from "node:assert/strict";
import { openContext } from "../../../src/hosts/open_context.ts";
import { apiOperations } from "../../../src/operations/table.ts";
import { identityOfRemote, listProjects, NO_PROJECT } from "../../../src/projects/projects.ts";
import { PROTOCOL } from "../../../src/sync/http/protocol.ts";
import { handleApiCall } from "../../../src/server/api.ts";
import { BUCKET_COUNT } from "../../../src/sync/http/inventory.ts";
import { hashedRecordKey } from "../../../src/vault/tombstones.ts";
import { inProcess } from "../../support/in_process.ts";
import { excludes, includes, scenario, snapshot } from "../../support/world.ts";

const SHOP = identityOfRemote("example.com/team/shop");
const BANK = identityOfRemote("example.com/team/bank");
const record = "---\ntitle: Planted\n---\n\nplanted\n";

/** Each owner has a critical trap with a history and a proposed edit. Only the shop's are plain. */
async function served(world) {
  const fill = async (name, word, more = {}) => {
    const cwd = await world.repo(`${name}${word}`, `https://example.com/team/${name}`);
    const memory = inProcess(world, { cwd });
    const trap = { kind: "trap", title: "Otters", severity: "critical", path: ["*"], ...more };
    for (const body of [`otters ${word}`, `otters bite ${word}`]) {
      await memory.call("remember", { ...trap, body });
    }
    await memory.call("remember", { ...trap, body: `otters nip ${word}` }, { origin: "agent" });
    await memory.call("remember", { kind: "fact", title: `On ${word}`, body: "otters", ...more });
    if (!more.global) await memory.converse(word, [`Feed the otters ${word}`, "Fed"]);
  };
  await fill("shop", "plain");
  await fill("bank", "hidden");
  await fill("shop", "hiddenglobal", { global: true });
  return await openContext(world.environment());
}

/** Inputs that between them get past every call's schema, and reach as far as it allows. */
function* everyCall() {
  const common = {
    ...{ query: "otters", prompt: "otters bite", paths: ["README.md"], had: [], budget: 8000 },
    ...{ title: "Otters", body: "planted", message: "planted", command: "ls", error: "otters" },
    start: { host: "claude", session: "planted" },
    entries: [{ id: "a", at: 1, type: "user", text: "planted" }],
  };
  const names = apiOperations().map(({ name }) => name);
  const variants = [
    {},
    { allProjects: true },
    { kind: "trap", global: true, next: ["planted"] },
    { kind: "trap", supersedes: "global-trap-otters" },
    { id: "global-trap-otters", ids: ["global-trap-otters"], choice: "accept" },
    { id: "fact-on-hid", ids: ["fact-on-hid"], choice: "keep" },
    { id: "trap-otters", more: ["global-trap-otters"], purge: true },
    { id: "trap-otters", ids: ["trap-otters"], choice: "accept" },
  ];
  for (const variant of variants) for (const name of names) yield [name, { ...common, ...variant }];
  const transfers = [false, true].map((global) => ({
    key: hashedRecordKey(global ? "global-fact-planted" : "fact-planted"),
    path: "records/fact/planted.md",
    bytes: btoa(record),
    global,
  }));
  const bucketFingerprints = Array(BUCKET_COUNT).fill("0");
  for (const sent of [[], transfers]) {
    yield ["sync", {
      sessions: true,
      global: true,
      bucketFingerprints,
      transfers: sent,
      wanted: [],
      maxBytes: 1e6,
    }];
  }
}

const ask = (context, request) => handleApiCall(context, { protocol: PROTOCOL, request });

async function answers(context, visitor, project) {
  const all = [];
  for (const [call, input] of everyCall()) {
    const body = { call, project, input, caller: { origin: "person" } };
    all.push(await ask({ ...context, visitor }, body).catch(({ message }) => message));
  }
  return JSON.stringify(all);
}

scenario(
  "no call shows or changes a project that the token lacks, or a global record",
  async (world) => {
    const context = await served(world);
    const others = () =>
      Object.entries(snapshot(`${world.store}/vault`)).filter(([path]) => !path.includes(SHOP.id));
    const before = others();
    const visitor = { author: "Ada", projects: [SHOP.id] };
    const asked = [BANK, { ...BANK, id: SHOP.id }, { id: BANK.id, name: "x" }, NO_PROJECT, SHOP];
    for (const project of asked) {
      const shown = await answers(context, visitor, project);
      excludes(shown, "hidden", "bank", "global-fact");
      includes(shown, "plain");
    }
    assert.deepEqual(others(), before);
    includes(await answers(context, {}, BANK), "bite hidden", "hiddenglobal");
  },
);

scenario("no call with a read-only token changes the vault", async (world) => {
  const context = await served(world);
  // A sync has the server note which versions it holds.
  const stored = () =>
    Object.entries(snapshot(`${world.store}/vault`)).filter(([path]) => !/lineage/.test(path));
  const before = stored();
  const visitor = { author: "ci", readOnly: true };
  includes(await answers(context, visitor, SHOP), "bite plain", "read-only");
  await answers(context, visitor, identityOfRemote("example.com/team/new"));
  assert.deepEqual(stored(), before);
  const shown = { call: "handoff", project: SHOP, input: {} };
  assert.ok((await ask({ ...context, visitor }, shown)).handoff);
});

scenario("a token cannot give its project the name of another", async (world) => {
  const context = await openContext(world.environment());
  const mine = { id: "repo-0123456789", name: "mine" };
  const visitor = { author: "Ada", projects: [mine.id, SHOP.id] };
  for (const project of [{ ...mine, remote: BANK.remote, root: "a".repeat(40) }, SHOP]) {
    await ask({ ...context, visitor }, { call: "log", project, input: { message: "x" } });
  }
  assert.deepEqual(
    listProjects(context.env).map(({ remotes, roots }) => [...remotes, ...roots]),
    [[], [SHOP.remote]],
  );
});
