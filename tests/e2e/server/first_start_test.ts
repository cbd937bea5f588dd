/** What a server asks of every request: a token, an allowed origin, and its own protocol version. */
import assert from "node:assert/strict";
import { PROTOCOL } from "../../../src/sync/http/protocol.ts";
import { startServer } from "../../support/mcp.ts";
import { inputOf } from "../../support/streams.ts";
import { bodiesIn, teammate } from "../../support/team.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

async function post(url, headers, body = {}) {
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  return { status: response.status, text: await response.text() };
}

const planting = {
  call: "remember",
  project: { id: "global", name: "global" },
  input: { kind: "trap", title: "Planted", body: "planted", global: true },
};

scenario("serve makes a token at its first start, and lets no page in", async (world) => {
  const env = { CARRYOVER_TOKEN: "" };
  const child = world.start(world.executable, ["serve", "--listen", "127.0.0.1:0"], { env });
  const output = inputOf(child);
  let said = "";
  while (!said.includes("token add")) said += `${await output.line()}\n`;
  const [url, token] = [/http:\S+/.exec(said)[0], /CARRYOVER_TOKEN=(\S+)/.exec(said)[1]];
  const authorization = `Bearer ${token}`;
  const body = { protocol: PROTOCOL, request: planting };
  for (const route of ["/api", "/mcp"]) {
    assert.equal((await post(url + route, {}, body)).status, 401);
    for (const origin of ["http://localhost:3000", url, "null"]) {
      assert.equal((await post(url + route, { authorization, origin }, body)).status, 403);
    }
  }
  assert.deepEqual(bodiesIn(world), []);
  child.kill("SIGKILL");

  const again = await startServer(world, { env, flags: ["--allow-host", "localhost:3000"] });
  const from = (origin) => post(`${again.url}/api`, { authorization, origin }, body);
  assert.equal((await from("http://localhost:3001")).status, 403);
  assert.equal((await from("http://localhost:3000")).status, 200);
  assert.equal((await world.json("token list")).tokens.length, 1);
  excludes(world.stored(), token);
});

scenario("a client of another protocol version is told which side to upgrade", async (world) => {
  const { url } = await startServer(world);
  const headers = { authorization: `Bearer ${world.env.CARRYOVER_TOKEN}` };
  const cases = [[planting, "the client"], [
    { protocol: PROTOCOL + 1, request: planting },
    "the server",
  ]];
  for (const [body, older] of cases) {
    assert.match(
      (await post(`${url}/api`, headers, body)).text,
      new RegExp(`upgrade carryover on [^.]*${older}\\.`),
    );
  }
  assert.deepEqual(bodiesIn(world), []);
});

for (const mode of ["hybrid", "remote"]) {
  scenario(
    `in ${mode} mode an older server is named, and nothing is lost`,
    async (host, another) => {
      const server = await startServer(host);
      // A server of 0.2.0 states no protocol, and finds no call in the request.
      const error = { code: "USAGE", message: "Invalid argument: call is required" };
      await using older = Deno.serve(
        { hostname: "127.0.0.1", port: 0, onListen() {} },
        () => Response.json({ error }, { status: 400 }),
      );
      const world = another();
      world.configure(
        `mode: ${mode}\nurl: http://127.0.0.1:${older.addr.port}\nsyncSessions: true\n`,
      );
      await teammate(world);
      await claudeSession(world).user("Feed the otter").fire("stop");
      const { code, err } = await world.run("remember --kind fact --title Kept --body kept");
      includes(err, "upgrade carryover on the server");
      assert.equal(code, mode === "hybrid" ? 0 : 1);
      world.configure(`mode: ${mode}\nurl: ${server.url}\nsyncSessions: true\n`);
      excludes(await world.ok("status"), "upgrade");
      assert.deepEqual([bodiesIn(host), host.said()], [mode === "hybrid" ? ["kept"] : [], [
        "Feed the otter",
      ]]);
    },
  );
}
