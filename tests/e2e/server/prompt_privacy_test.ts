/** What the prompt hook sends to a server. */
import { excludes, includes, scenario } from "../../support/world.ts";

scenario("a prompt is redacted before it goes to a server for recall", async (world) => {
  const bodies = [];
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (request) => {
      bodies.push(await request.text());
      return new Response("", { status: 503 });
    },
  );
  await world.repo();
  world.configure(`mode: remote\nurl: http://127.0.0.1:${server.addr.port}\n`);
  // The secret is too short to look like a key, so a local query would keep it.
  await world.hook("prompt", "claude", { prompt: "polish the tusks, the password is Zq7!kw" });
  includes(bodies.join(), '"recall"', "polish the tusks");
  excludes(bodies.join(), "Zq7!kw");
});
