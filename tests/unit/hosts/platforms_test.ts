/** Windows and macOS, through `Environment`. */
import assert from "node:assert/strict";
import { findHost, HOSTS } from "../../../src/hosts/catalog.ts";
import { makeEnvironment } from "../../../src/system/environment.ts";
import { environmentOn, installIn } from "../../support/in_process.ts";
import { excludes, includes, scenario, snapshot } from "../../support/world.ts";

const MACHINES = {
  windows: makeEnvironment(
    {
      USERPROFILE: "C:\\Users\\Zoë $x",
      HOME: "/c/Users/x",
      APPDATA: "D:\\Roaming",
      LOCALAPPDATA: "D:\\Local",
    },
    "windows",
    "C:\\work",
  ),
  darwin: makeEnvironment({ HOME: "/Users/dev" }, "darwin", "/work"),
};
const siteOn = (env) => ({
  env,
  scope: "global",
  local: false,
  root: env.home,
  server: { command: "carryover", args: ["mcp"] },
  hasUserContent: () => false,
});
const pathsOf = (id, platform) =>
  findHost(id).artifacts(siteOn(MACHINES[platform])).map(({ path }) => path).join("\n");

Deno.test("hosts' files are where each system keeps them", () => {
  includes(
    pathsOf("claude", "windows"),
    "C:/Users/Zoë $x/.claude/settings.json",
    "C:/Users/Zoë $x/.claude.json",
  );
  includes(pathsOf("vscode", "windows"), "D:/Roaming/Code/User/mcp.json");
  includes(
    pathsOf("vscode", "darwin"),
    "/Users/dev/Library/Application Support/Code/User/mcp.json",
  );
  includes(pathsOf("zed", "windows"), "D:/Roaming/Zed/settings.json");
  includes(pathsOf("zed", "darwin"), "/Users/dev/.config/zed/settings.json");
  includes(pathsOf("goose", "windows"), "D:/Roaming/Block/goose/config/config.yaml");
  for (const { id } of HOSTS) {
    for (const path of pathsOf(id, "windows").split("\n").filter(Boolean)) {
      assert.match(path, /^[CD]:\/[^\\]+$/, id);
    }
    for (const path of pathsOf(id, "darwin").split("\n").filter(Boolean)) {
      assert.match(path, /^\/Users\/dev\//, id);
    }
  }
});

for (const platform of ["windows", "darwin"]) {
  for (const scope of ["global", "local"]) {
    scenario(
      `every host installs for ${platform} in the ${scope} scope, and leaves without trace`,
      async (world) => {
        await world.repo();
        const env = environmentOn(world, platform);
        const state = () => snapshot(world.root, ["Zoë's $home/.carryover"]);
        const before = state();
        const { status, results, preflight } = await installIn(env, "all", { scope });
        assert.deepEqual([status, preflight.shell], [
          "applied",
          platform === "windows" ? "powershell" : "sh",
        ]);
        assert.equal(new Set(results.map(({ host }) => host)).size, HOSTS.length);
        const written = Object.values(state()).join("\n");
        includes(written, platform === "windows" ? "carryover-hook.ps1" : "2>/dev/null");
        if (platform === "windows" && scope === "global") {
          excludes(written, "/dev/null", "sh -c", "#!/bin/sh");
        }
        assert.ok(
          (await installIn(env, "all", { scope })).results.every(({ status }) =>
            status !== "installed"
          ),
        );
        await installIn(env, "all", { scope, remove: true });
        assert.deepEqual(state(), before);
      },
      { homeName: "Zoë's $home" },
    );
  }
}

scenario(
  "teammates on three systems settle on the same committed files",
  async (world, another) => {
    const cwd = await world.repo();
    const machines = { linux: world, windows: another(), darwin: another() };
    const install = async (platform) => {
      machines[platform].cwd = cwd;
      await installIn(environmentOn(machines[platform], platform), "all", { scope: "local" });
      return snapshot(cwd);
    };
    const alone = await install("linux");
    assert.deepEqual(await install("darwin"), alone);
    const shared = await install("windows");
    includes(shared[".claude/settings.json"], "carryover-hook.ps1", "/bin/carryover-hook\\");
    for (const platform of ["linux", "darwin", "windows"]) {
      assert.deepEqual(await install(platform), shared, platform);
    }
  },
);
