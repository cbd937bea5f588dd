/** The ways onto a machine: install.sh, an air gap, and `task setup`. */
import assert from "node:assert/strict";
import { toolCallInput } from "../../scripts/build/mcp_input.ts";
import { currentEnvironment } from "../../src/system/environment.ts";
import { exists } from "../../src/system/files.ts";
import { findPrograms } from "../../src/system/programs.ts";
import { VERSION } from "../../src/system/version.ts";
import { doMainJob } from "../support/main_job.ts";
import { inputOf } from "../support/streams.ts";
import { ARCHIVE, must, RELEASE, tool } from "../support/tools.ts";
import { claudeSession } from "../support/transcripts.ts";
import { includes, read, readJson, ROOT, scenario, write } from "../support/world.ts";

const installSh = (world, args, options) =>
  world.exec("sh", [`${RELEASE}/install.sh`, ...args], options);

function carry(folder) {
  for (const name of [ARCHIVE, "SHA256SUMS", "install.sh"]) {
    write(`${folder}/${name}`, Deno.readFileSync(`${RELEASE}/${name}`));
  }
  return folder;
}

scenario(
  "install.sh installs from a folder, an archive and a mirror, over a running executable",
  async (world) => {
    const server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      ({ url }) => new Response(Deno.readFileSync(RELEASE + new URL(url).pathname)),
    );
    const target = `${world.home}/.local/bin/carryover`;
    let running;
    for (
      const source of [["--from", RELEASE], ["--from", `${RELEASE}/${ARCHIVE}`], [
        "--base-url",
        `http://127.0.0.1:${server.addr.port}`,
      ]]
    ) {
      const { out, err } = await installSh(world, source);
      includes(
        out + err,
        `Installed carryover ${VERSION} (linux-x64-compat) as ${target}`,
        "is not on PATH",
      );
      running ??= inputOf(world.start(target, ["mcp"]));
      await running.send("garbage");
      assert.equal((await running.next()).error.code, -32700);
    }
    await server.shutdown();
  },
);

scenario("the next command that install.sh prints runs, although PATH lacks it", async (world) => {
  const { out } = await installSh(world, ["--from", RELEASE, "--to", `${world.home}/Ada's tools`]);
  const next = /^Next: (.*)/m.exec(out)[1];
  includes(await must(world, "sh", ["-c", `${next} --dry-run`]), "This was a preview");
});

scenario("installed from an archive, it does its main job", async (world) => {
  const folder = carry(`${world.root}/usb`);
  await must(world, "sh", ["-c", `umask 0; sh ${folder}/install.sh --from ${folder}`]);
  Deno.removeSync(folder, { recursive: true });
  await doMainJob(world);
  Deno.chmodSync(world.executable = `${world.home}/.local/bin/carryover`, 0o777);
  includes((await world.run("doctor")).out, "Any user can overwrite");
});

scenario(
  "install.sh installs nothing with a wrong checksum or on musl, and picks compat on an old glibc",
  async (world) => {
    const folder = carry(`${world.root}/usb`);
    const withLibc = (banner) => {
      write(`${world.root}/bin/ldd`, `#!/bin/sh\necho '${banner}'\n`, { mode: 0o755 });
      return installSh(world, ["--from", folder], {
        env: { PATH: `${world.root}/bin:${world.env.PATH}` },
      });
    };
    const modern = ARCHIVE.replace("-compat", "");
    write(`${folder}/${modern}`, "tampered");
    write(`${folder}/SHA256SUMS`, `${"0".repeat(64)}  ${modern}\n`, { append: true });
    for (
      const [banner, message] of [["musl libc (x86_64)", "uses musl"], [
        "ldd (GNU libc) 2.36",
        `checksum of ${modern} is wrong`,
      ]]
    ) {
      const { code, err } = await withLibc(banner);
      includes(err, message);
      assert.deepEqual([code, exists(`${world.home}/.local`)], [1, false]);
    }
    includes((await withLibc("ldd (GNU libc) 2.17")).out, "(linux-x64-compat)");
  },
);

scenario(
  "air-gapped, as an ordinary user with no Node, Deno, git or checkout, everything works",
  async (world) => {
    const cwd = world.cwd = `${world.home}/shop`;
    const settings = write(`${world.home}/.claude/settings.json`, '{ "mine": true }');
    write(`${cwd}/README.md`, "shop");
    carry(`${world.home}/usb`);
    const session = claudeSession(world).user("fix the frobnicator").agent("Fixed.");
    await must(world, "chown", ["-R", "65534:65534", world.root]);
    const banned = ["node", "deno", "git"].flatMap((name) =>
      findPrograms(currentEnvironment(), name)
    );
    const jail = `for program in ${
      banned.join(" ")
    }; do mount --bind /dev/null $program; done; mount -t tmpfs none ${ROOT} &&
    exec setpriv --reuid 65534 --regid 65534 --clear-groups sh -c "$1"`;
    const run = (command, input) =>
      must(world, "unshare", ["--net", "--mount", "sh", "-c", jail, "sh", command], {
        input,
        env: { PATH: `${world.home}/.local/bin:/usr/bin:/bin` },
      });
    assert.equal(await run(`id -u; git --version; node -v; deno -V; ls ${ROOT}`), "65534\n");
    await run(
      "sh ~/usb/install.sh --from ~/usb && carryover install --host claude --scope global --apply --yes",
    );
    const { hooks } = readJson(settings);
    const fire = (event, id) =>
      run(
        hooks[event][0].hooks[0].command,
        JSON.stringify({ ...session.payload, ...id && { session_id: id, transcript_path: "" } }),
      );
    await fire("SessionStart");
    const trap = { kind: "trap", title: "Offline", body: "No registry here" };
    const { command, args } = readJson(`${world.home}/.claude.json`).mcpServers.carryover;
    includes(
      await run(
        `${command} ${args}`,
        toolCallInput("test", "remember", trap),
      ),
      "Saved trap-offline",
    );
    await fire("Stop");
    includes(await fire("SessionStart", "second"), "No registry here", "fix the frobnicator");
    includes(await run("carryover search frobnicator"), session.name);
    includes(await run("carryover doctor"), "compat");
    await run("carryover uninstall --host claude --scope global --yes");
    assert.deepEqual([read(settings), world.files(/\.md$/).length], ['{ "mine": true }', 1]);
  },
);

for (
  const [got, hasConda] of [["a single executable", true], ["a launcher", false]]
) {
  scenario(
    `task setup from a fresh clone, with no runtime to download, installs ${got}, which does its main job`,
    async (world) => {
      const { denoDir } = JSON.parse(
        new TextDecoder().decode(
          new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout,
        ),
      );
      const clone = `${world.root}/clone`;
      await must(world, tool("git"), ["clone", "-q", `file://${ROOT}`, clone]);
      // The packages come from this machine's cache, which is named after the registry.
      Deno.mkdirSync(`${world.root}/deno`);
      Deno.symlinkSync(`${denoDir}/npm`, `${world.root}/deno/npm`);
      const registry = new TextDecoder().decode(
        new Deno.Command("npm", { args: ["config", "get", "registry"] }).outputSync().stdout,
      ).trim();
      const env = {
        DENO_DIR: `${world.root}/deno`,
        NPM_CONFIG_REGISTRY: registry,
        ...hasConda && { CARRYOVER_TOOL_CACHE: Deno.env.get("CARRYOVER_TOOL_CACHE") },
      };
      const out = await must(
        world,
        "sh",
        ["-c", `umask 0; ${Deno.execPath()} task setup --host claude --scope global --apply --yes`],
        { cwd: clone, env },
      );
      includes(out, `Installed ${world.home}/.local/bin/carryover, ${got}`, "is not on PATH");
      assert.doesNotMatch(out.split("Installed")[0], /cannot|could not|fail|error|No exec/i);
      for (const folder of [clone, `${world.root}/deno`]) {
        Deno.removeSync(folder, { recursive: true });
      }
      await doMainJob(world);
    },
  );
}
