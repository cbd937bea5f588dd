/** What Windows would run, under PowerShell 7 on Linux. */
import assert from "node:assert/strict";
import { zipSync } from "fflate";
import { createHash } from "node:crypto";
import { renderBridge } from "../../src/install/templates.ts";
import { encode } from "../../src/system/text.ts";
import { environmentOn, installIn } from "../support/in_process.ts";
import { pwsh, PWSH_ENV, RELEASE, tool } from "../support/tools.ts";
import { includes, read, readJson, ROOT, scenario, write } from "../support/world.ts";

const SILENCE = { code: 0, out: "", err: "" };

scenario(
  "the PowerShell bridge passes a reply through, and is silent on any failure",
  async (world) => {
    const cwd = await world.repo();
    await world.remember("trap", "Passed", "through é");
    const executable = write(
      `${world.root}/it's $here/carryover`,
      Deno.readFileSync(world.executable),
      { mode: 0o755 },
    );
    const bridge = write(
      `${world.root}/bridge.ps1`,
      renderBridge(world.environment("windows"), executable),
    );
    const call = () =>
      pwsh(world, ["-File", bridge, "session-start", "--host", "claude"], {
        input: JSON.stringify({ cwd }),
      });
    includes(JSON.parse((await call()).out).hookSpecificOutput.additionalContext, "through é");
    for (const script of ["echo half; echo oops >&2; exit 2", "exec sleep 600"]) {
      write(executable, `#!/bin/sh\n${script}\n`);
      assert.deepEqual(await call(), SILENCE, script);
    }
    Deno.removeSync(executable);
    assert.deepEqual(await call(), SILENCE);
  },
  { homeName: "Zoë's $home" },
);

const startCommand = (path) => readJson(path).hooks.SessionStart[0].hooks[0].command;

for (
  const [scope, file] of [["global", "extensions/carryover/hooks/hooks"], ["local", "settings"]]
) {
  scenario(
    `a Windows hook command of the ${scope} scope runs in PowerShell, also under policies`,
    async (world) => {
      const cwd = await world.repo();
      await installIn(environmentOn(world, "windows"), "gemini", { scope });
      write(`${world.root}/bin/carryover.exe`, Deno.readFileSync(world.executable));
      Deno.symlinkSync("carryover.exe", `${world.root}/bin/carryover`);
      const { hooks } = readJson(`${scope === "local" ? cwd : world.home}/.gemini/${file}.json`);
      const run = (before = "") =>
        pwsh(world, ["-Command", `${before}& { ${hooks.BeforeAgent[0].hooks[0].command} }`], {
          input: JSON.stringify({ cwd, session_id: crypto.randomUUID(), prompt: "Hello" }),
          env: { PATH: `${world.root}/bin:${world.env.PATH}` },
        });
      includes((await run()).out, "Project shop");
      const constrain = '$ExecutionContext.SessionState.LanguageMode = "ConstrainedLanguage"; ';
      includes((await run(constrain)).out, "Project shop");
      // Only Windows has execution policies, so the bridge throws what one would.
      const refusal = "throw [Management.Automation.PSSecurityException]::new()";
      write(`${world.store}/bin/carryover-hook.ps1`, refusal);
      includes((await run()).out, "Project shop");

      Deno.removeSync(`${world.store}/bin`, { recursive: true });
      assert.deepEqual(await run(), SILENCE);
    },
    { homeName: `Zoë's "$home"` },
  );
}

scenario(
  "hooks that were committed on Windows brief a teammate on Linux",
  async (world, another) => {
    const teammate = another();
    const cwd = teammate.cwd = await world.repo();
    await installIn(environmentOn(world, "windows"), "claude,codex", { scope: "local" });
    const [claude, codex] = [".claude/settings.json", ".codex/hooks.json"]
      .map((file) => startCommand(`${cwd}/${file}`));
    const run = (shell, command) =>
      teammate.exec(tool(shell), ["-c", command], { input: JSON.stringify({ cwd }) });
    assert.deepEqual(await run("dash", claude), SILENCE);
    await teammate.install("gemini");
    for (const shell of ["dash", "bash", "zsh"]) {
      const { code, out, err } = await run(shell, claude);
      assert.deepEqual([code, err], [0, ""]);
      includes(out, "Project shop");
    }
    includes((await run("fish", codex)).out, "Project shop");
  },
);

scenario(
  "install.ps1 installs from a folder, an archive and a mirror, and nothing with a wrong checksum",
  async (world) => {
    const name = "carryover-1.0.0-windows-x64.zip";
    const folder = `${world.root}/usb stick`;
    const publish = (content, listed = content) => {
      const zipOf = (text) => zipSync({ "carryover.exe": encode(text) }, { mtime: "2026-01-01" });
      write(`${folder}/${name}`, zipOf(content));
      write(
        `${folder}/SHA256SUMS`,
        `${createHash("sha256").update(zipOf(listed)).digest("hex")}  ${name}\n`,
      );
    };
    const server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      ({ url }) => new Response(Deno.readFileSync(folder + new URL(url).pathname)),
    );
    const documented = /^powershell (.*-File) \S*install\.ps1/m.exec(
      read(`${ROOT}/docs/install.md`),
    );
    const install = (...args) =>
      world.exec(tool("pwsh"), [...documented[1].split(" "), `${RELEASE}/install.ps1`, ...args], {
        env: PWSH_ENV,
      });
    const target = `${world.home}/.local/bin/carryover.exe`;
    for (
      const source of [["-From", folder], ["-From", `${folder}/${name}`], [
        "-BaseUrl",
        `http://127.0.0.1:${server.addr.port}/`,
      ]]
    ) {
      publish(source.join());
      const { code, out, err } = await install(...source);
      assert.deepEqual([code, err, read(target)], [0, "", source.join()]);
      includes(out, "is not on PATH");
      publish("tampered", "genuine");
      const refused = await install(...source);
      assert.deepEqual([refused.code, read(target)], [1, source.join()]);
      includes(refused.err, "checksum");
    }
    assert.deepEqual([...Deno.readDirSync(`${world.home}/.local/bin`)].map(({ name }) => name), [
      "carryover.exe",
    ]);
    await server.shutdown();
  },
);
