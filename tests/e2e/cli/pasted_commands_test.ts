/** A command that carryover prints does what it says when it is pasted into another project's folder. */
import assert from "node:assert/strict";
import { dirname } from "pathe";
import { exists, walkFiles } from "../../../src/system/files.ts";
import { pasteableCommand } from "../../../src/system/quoting.ts";
import { emptyRemote, recordText, teammate } from "../../support/team.ts";
import { posixScenario, read, ROOT } from "../../support/world.ts";

function paste(world, line) {
  const env = { PATH: `${dirname(world.executable)}:${world.env.PATH}` };
  return world.exec("sh", ["-c", line], { env });
}

const openIds = async (memory) => (await memory.call("list")).records.map(({ id }) => id).sort();

posixScenario("review's fix acts on the project that was reviewed", async (world) => {
  const [shop, api] = [await teammate(world), await teammate(world, "api")];
  await shop.remember("trap", "Old code must stay", "x", { severity: "critical" });
  await api.remember("trap", "Old", "x", { path: ["gone/**"] });
  const [, fix] = /Archive: (.*)/.exec(await world.ok("review --project api"));
  assert.equal((await paste(world, fix)).code, 0);
  assert.deepEqual([await openIds(shop), await openIds(api)], [["trap-old-code-must-stay"], []]);
});

posixScenario("sync's forget line takes a teammate's file name as text", async (world) => {
  await teammate(world);
  const api = await teammate(world, "api");
  const remote = await emptyRemote(world);
  const names = ["a  b", "$(touch ran)", "it's # `touch ran`; x"];
  const paths = names.map((name) => api.type(`fact/${name}`, recordText(`Typed ${name}`, "x")));
  for (const title of ["a", "a b"]) await api.remember("fact", title, "x");
  await api.share(remote, { remember: true });
  for (const path of paths) Deno.removeSync(path);
  const lines = (await world.ok("sync")).match(/carryover forget .*/g);
  assert.equal(lines.length, names.length);
  for (const line of lines) assert.equal((await paste(world, line)).code, 0, line);
  assert.deepEqual([await openIds(api), exists(`${world.cwd}/ran`)], [
    ["fact-a", "fact-a-b"],
    false,
  ]);
});

Deno.test("on Windows a word is quoted for PowerShell", () => {
  assert.equal(
    pasteableCommand(["forget", "fact-it's ‘$(x)’"], "shop", "windows"),
    "carryover forget 'fact-it''s ‘‘$(x)’’' --project shop",
  );
});

Deno.test("no other code puts a value into a command for pasting", () => {
  const handMade = /carryover [a-z-]+ (?:[a-z]+ |--[a-z]+ )?\$\{|`carryover \$\{\w+\} --/;
  assert.match("carryover forget ${id}", handMade);
  const lines = [...walkFiles(`${ROOT}/src`)].flatMap((path) => read(path).split("\n"));
  const isCommand = (line) =>
    handMade.test(line) && !/carryover (?:vault|on|marker|line|process) /.test(line);
  assert.deepEqual(lines.filter(isCommand), []);
});
