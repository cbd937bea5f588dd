import assert from "node:assert/strict";
import { request } from "node:http";
import { httpClient, startServer } from "../../support/mcp.ts";
import { claudeSession } from "../../support/transcripts.ts";
import {
  excludes,
  includes,
  occurrences,
  pause,
  posixScenario,
  read,
  scenario,
  slowPosixScenario,
} from "../../support/world.ts";

const REMOTE = "git@example.com:team/shop.git";
const token = "a-token-for-tests";

/** `fetch` does not let a caller set Host. */
function statusOf(url, headers, body) {
  return new Promise((resolve, reject) => {
    request(
      url,
      { method: body ? "POST" : "GET", headers },
      (response) => resolve(response.resume().statusCode),
    ).on("error", reject).end(body);
  });
}

async function clientOf(machine, mode, { url }, more = "") {
  await machine.repo("shop", REMOTE);
  machine.configure(`mode: ${mode}\nurl: ${url}\n${more}`);
  return machine;
}

posixScenario(
  "serve checks Host, Origin, token and size, and shuts down cleanly",
  async (world) => {
    const { url, stop } = await startServer(world, {
      env: { CARRYOVER_TOKEN: token },
      flags: ["--allow-host", "memory.example.com"],
    });
    const authorization = `Bearer ${token}`;
    const cases = [
      [200, "/health", {}],
      [200, "/health", { host: "memory.example.com" }],
      [403, "/health", { host: "evil.example.com" }],
      [403, "/api", { authorization, origin: "https://evil.example.com" }],
      [401, "/mcp", {}, "{}"],
      [401, "/api", { authorization: `${authorization}x` }],
      [404, "/other", { authorization }],
      [400, "/api", { authorization }, "[".repeat(100_000)],
      [413, "/mcp", { authorization }, "x".repeat(17 << 20)],
    ];
    for (const [status, route, headers, body] of cases) {
      assert.equal(
        await statusOf(url + route, headers, body),
        status,
        `${route} ${JSON.stringify(headers)}`,
      );
    }
    assert.equal((await stop()).code, 0);
    excludes(world.stored(), token);
  },
);

for (const modern of [false, true]) {
  scenario(
    `MCP over HTTP takes identities and never paths (${modern ? "modern" : "legacy"})`,
    async (world) => {
      const repo = await world.repo("shop", REMOTE);
      const { url } = await startServer(world, { env: { CARRYOVER_TOKEN: token } });
      const { client, call } = await httpClient(url, { token, modern });
      const names = (await client.listTools()).tools.map(({ name }) => name);
      assert.deepEqual(
        [names.length, names.includes("promote"), names.includes("install_skills")],
        [11, false, false],
      );
      for (const project of [undefined, repo, "../shop", "."]) {
        assert.ok((await call("status", { project })).isError, project);
      }
      includes(
        (await call("remember", {
          project: REMOTE,
          kind: "trap",
          title: "Served",
          body: "over http",
        })).text,
        "<carryover-brief>",
        "Saved",
      );
      includes(await world.ok("brief"), "over http");
      excludes((await call("status", { project: REMOTE })).text, "<carryover-brief>");
      await client.close();
    },
  );
}

posixScenario(
  "remote mode keeps no records here, fails closed, and its hooks queue and warn once",
  async (host, another) => {
    const server = await startServer(host);
    const world = await clientOf(another(), "remote", server);
    await world.remember("trap", "Far away", "kept on the server");
    await claudeSession(world).user("remote request").fire("stop");
    includes(await world.context("session-start", {}), "kept on the server", "remote request");
    includes(await world.ok("search server"), "trap-far-away");
    await world.ok("promote trap-far-away note.md");
    assert.deepEqual([world.files(/./), host.said()], [[], ["remote request"]]);

    await server.stop();
    const { code, out } = await world.run("remember --kind fact --title Lost --body x --json");
    assert.deepEqual([code, JSON.parse(out).error.code], [1, "REMOTE_UNREACHABLE"]);
    assert.match(out, /refused/i);
    const session = claudeSession(world);
    assert.deepEqual(Object.keys(JSON.parse(await session.fire("session-start"))), [
      "systemMessage",
    ]);
    assert.equal(
      await session.user("while it was down").fire("prompt", { prompt: "while it was down" }) +
        await session.fire("stop"),
      "",
    );
    await startServer(host, { port: server.port });
    await world.ok("status");
    assert.deepEqual(host.said().sort(), ["remote request", "while it was down"]);
    assert.deepEqual(world.files(/./), []);
  },
);

posixScenario(
  "hybrid mode writes here first, fails open, and forwards sessions only if asked",
  async (host, another) => {
    const server = await startServer(host);
    const first = await clientOf(another(), "hybrid", server);
    const second = await clientOf(another(), "hybrid", server, "syncSessions: true\n");
    await first.remember("trap", "Shared", "version one");
    await claudeSession(first).user("stays here").fire("stop");
    await claudeSession(second).user("travels").fire("stop");
    includes(await second.context("session-start", {}), "version one");
    await second.remember("trap", "Shared", "version two");
    includes(await first.ok("get trap-shared"), "version two");
    assert.deepEqual([host.said(), first.said()], [["travels"], ["stays here"]]);

    await server.stop();
    await first.remember("trap", "Shared", "offline on the first");
    await second.remember("trap", "Shared", "offline on the second");
    includes(await first.context("session-start", {}), "offline on the first");
    assert.equal((await first.json("status")).queued, 1);
    await startServer(host, { port: server.port });
    for (const machine of [first, second, first]) await machine.ok("status");
    for (const machine of [first, second]) {
      includes(
        await machine.ok("brief"),
        "offline on the first",
        "offline on the second",
      );
    }
    assert.equal(host.files(/\.md$/).length, 2);
    await second.ok("forget trap-shared --purge");
    excludes(await first.ok("brief") + first.stored(), "offline on the second");
  },
);

scenario("an invalid mode blocks writes and says why", async (world) => {
  await world.repo();
  await world.remember("trap", "Before", "readable");
  for (
    const [config, why] of [["mode: cloud\n", 'Invalid mode "cloud"'], [
      "mode: hybrid\n",
      "needs a url",
    ]]
  ) {
    world.configure(config);
    const { code, err } = await world.run("remember --kind fact --title a --body b");
    assert.equal(code, 1);
    includes(err, why);
    includes(await world.ok("brief"), "readable");
  }
});

slowPosixScenario(
  "a server killed during 200 writes from four clients ends with each acknowledged write once",
  async (host, another) => {
    const server = await startServer(host);
    const clients = [];
    for (const mode of ["hybrid", "hybrid", "hybrid", "remote"]) {
      clients.push(await clientOf(another(), mode, server));
    }
    const acknowledged = [];
    const writing = Promise.all(clients.map(async (client, which) => {
      for (let n = 0; n < 50; n++) {
        const mark = `mark-${which}-${n}-end`;
        const { code } = await client.run(
          n % 2 ? `log ${mark}` : `remember --kind fact --title W${which}x${n} --body ${mark}`,
        );
        if (code === 0) acknowledged.push(mark);
        else assert.equal(which, 3);
      }
    }));
    const reached = async (amount) => {
      while (acknowledged.length < amount) await pause(10);
    };
    await reached(40);
    await server.stop("SIGKILL");
    await reached(80);
    await startServer(host, { port: server.port });
    await writing;
    for (const client of clients) {
      for (let tries = 0; (await client.json("status")).queued > 0; tries++) assert.ok(tries < 20);
    }
    const stored = host.files(/./, "vault/projects").map(read).join("");
    assert.ok(acknowledged.length >= 150);
    assert.deepEqual(acknowledged.filter((mark) => occurrences(stored, mark) !== 1), []);
  },
);
