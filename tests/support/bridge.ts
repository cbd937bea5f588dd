/** What the bridge must do under any shell. */
import assert from "node:assert/strict";
import { includes, pause, posixScenario, read, write } from "./world.ts";

/** `shell` is the command that runs a script. */
export function bridgeScenarios(name, shell) {
  posixScenario(
    `the bridge under ${name} passes a reply through, and is silent on any failure`,
    async (world) => {
      const cwd = await world.repo();
      const real = Deno.readFileSync(world.executable);
      const executable = world.executable = write(`${world.root}/first/carryover`, real, {
        mode: 0o755,
      });
      await world.install("claude");
      await world.remember("trap", "Passed", "through é");
      const call = (env = { PATH: "" }, input = JSON.stringify({ cwd })) =>
        world.exec(shell[0], [
          ...shell.slice(1),
          `${world.store}/bin/carryover-hook`,
          "session-start",
          "--host",
          "claude",
        ], { input, env: { ...env, HOME: "/nonexistent" } });
      includes(JSON.parse((await call()).out).hookSpecificOutput.additionalContext, "through é");

      for (const name of ["sed", "bin/sed"]) {
        write(`${cwd}/${name}`, "#!/bin/sh\necho planted\n", { mode: 0o755 });
      }
      includes((await call({ PATH: "bin::.:/bin" })).out, "through é");

      write(executable, "#!/bin/sh\ncat\n");
      const large = `${"é line\n".repeat(20_000)}\n`;
      assert.equal((await call(undefined, large)).out, large);

      const pid = `${world.root}/pid`;
      const failures = [
        "echo half; echo oops >&2; exit 2",
        "echo half; kill -SEGV $$",
        `echo $$ > ${pid}; trap '' TERM; sleep 20; echo late`,
      ];
      for (const script of failures) {
        write(executable, `#!/bin/sh\n${script}\n`);
        assert.deepEqual(await call(), { code: 0, out: "", err: "" }, script);
      }
      const isAlive = () =>
        /^\d+ \(.*\) [^Z]/.test(
          Deno.statSync(`/proc/${read(pid).trim()}`) && read(`/proc/${read(pid).trim()}/stat`),
        );
      await pause(200);
      assert.throws(() => assert.ok(isAlive()), "the hung executable is still running");

      Deno.removeSync(executable);
      assert.deepEqual(await call(), { code: 0, out: "", err: "" });
      write(`${world.root}/second/carryover`, real, { mode: 0o755 });
      includes((await call({ PATH: `${world.root}/second` })).out, "through é");
    },
  );
}
