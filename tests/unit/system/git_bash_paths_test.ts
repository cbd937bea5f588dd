import assert from "node:assert/strict";
import { commandFolder, projectPath } from "../../../src/capture/storable.ts";
import { pathsOfTurns } from "../../../src/capture/turn_paths.ts";
import { findHost } from "../../../src/hosts/catalog.ts";
import { readHookInput } from "../../../src/hosts/shared/hooks/input.ts";
import { absolutePath, makeEnvironment } from "../../../src/system/environment.ts";

const windows = makeEnvironment({ USERPROFILE: "C:\\Users\\Zoë" }, "windows", "D:\\other");
const linux = makeEnvironment({ HOME: "/home/zoe" }, "linux", "/other");
const SHOP = "C:/work/My Shop";

for (const shop of ["/c/work/My Shop", "/C/work/My Shop", "/cygdrive/c/work/My Shop"]) {
  Deno.test(`${shop} is a folder of drive C on Windows, and only there`, () => {
    const payload = {
      cwd: shop,
      transcript_path: `${shop}/t.jsonl`,
      tool_name: "Edit",
      tool_input: { file_path: `${shop}/src/a.ts` },
    };
    for (const [env, top] of [[windows, SHOP], [linux, shop]]) {
      assert.equal(absolutePath(env, shop), top);
      const input = readHookInput(findHost("claude").dialect, payload, "pre-tool", env);
      assert.deepEqual(
        [input.folders, input.cwd, input.transcript, input.tool.paths],
        [[top], top, `${top}/t.jsonl`, [`${top}/src/a.ts`]],
      );
      assert.equal(projectPath(`${shop}/src/a.ts`, top, top), "src/a.ts");
      assert.equal(projectPath("a.ts", `${shop}/src`, top), "src/a.ts");
      assert.equal(commandFolder(`${shop}/api`, shop, top), "api");
      assert.deepEqual(pathsOfTurns(env, [{ type: "about", cwd: shop }], undefined, top), [[top]]);
    }
  });
}

Deno.test("a drive's root and a home folder are converted, and a longer name is not", () => {
  assert.deepEqual(["/d", "/d/", "/dev/x"].map((path) => absolutePath(windows, path)), [
    "D:/",
    "D:/",
    "/dev/x",
  ]);
  const env = makeEnvironment({ HOME: "/c/Users/Zoë", CARRYOVER_HOME: "/d/m" }, "windows", "C:/");
  assert.deepEqual([env.home, env.carryoverHome], ["C:/Users/Zoë", "D:/m"]);
});
