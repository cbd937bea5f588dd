/** The real bundle under the real flags, with a probe that tries its luck when stdin is first read. */
import assert from "node:assert/strict";
import { bundle } from "../../scripts/build/bundle.ts";
import { compileScript } from "../../scripts/build/compile.ts";
import { writeLauncher } from "../../scripts/build/launcher.ts";
import { scenario, write } from "../support/world.ts";

const PROBE = `
const tries = {
  git: () => new Deno.Command("git", { args: ["--version"] }).outputSync(),
  shell: () => new Deno.Command("/bin/sh", { args: ["-c", "true"] }).outputSync(),
  itself: () => new Deno.Command(Deno.execPath(), { args: ["--version"] }).outputSync(),
  listen: () => Deno.listen({ hostname: "127.0.0.1", port: 0 }).close(),
  connect: () => fetch(Deno.env.get("PROBE_URL")),
};
Deno.stdin.read = async () => {
  for (const [name, attempt] of Object.entries(tries)) {
    console.log(await Promise.resolve().then(attempt).then(() => name, ({ message }) => /Requires (run|net) access/.test(message) ? "-" : message));
  }
  Deno.exit(0);
};
await import("./real.js");
`;

for (const build of ["launcher", "compat"]) {
  scenario(
    `${build}: only git can be run, and in local mode hooks and the stdio server have no sockets`,
    async (world) => {
      const folder = `${world.root}/probe`;
      const { main } = await bundle(folder, build);
      Deno.renameSync(main, `${folder}/real.js`);
      write(main, PROBE);
      world.executable = `${world.root}/carryover`;
      if (build === "compat") await compileScript(main, world.executable, build);
      else await writeLauncher(world.executable, Deno.execPath(), folder);
      const server = Deno.serve(
        { hostname: "127.0.0.1", port: 0, onListen() {} },
        () => new Response(),
      );
      const url = `http://127.0.0.1:${server.addr.port}`;
      for (
        const [mode, allowed] of [["local", "git - - - -"], ["hybrid", "git - - listen connect"]]
      ) {
        world.configure(`mode: ${mode}\nurl: ${url}\n`);
        for (const command of ["mcp", "hook session-start --host claude"]) {
          assert.equal(
            (await world.ok(command, { env: { PROBE_URL: url } })).trim().replaceAll("\n", " "),
            allowed,
          );
        }
      }
      await server.shutdown();
    },
  );
}
