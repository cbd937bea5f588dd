/** Faults that people reported against tools of this kind. `tests/fixtures/README.md` has the format. */
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { zstdCompressSync } from "node:zlib";
import { dirname } from "pathe";
import { listNames, walkFiles } from "../../../src/system/files.ts";
import { inProcess } from "../../support/in_process.ts";
import { dashed } from "../../support/samples.ts";
import {
  excludes,
  includes,
  posixScenario,
  read,
  readJson,
  ROOT,
  write,
} from "../../support/world.ts";

const CASES = `${ROOT}/tests/fixtures/reported-cases`;
const REMOTE = "example.com/team/shop";

function lay(folder, home) {
  for (const file of walkFiles(folder, 12)) {
    if (file === `${folder}/case.json`) continue;
    const path = home +
      file.slice(folder.length).replaceAll("/dot-", "/.").replace("home-user", dashed(home));
    const text = read(file).replaceAll("/home/user", home);
    const [, made, form] = /^(.*)\.(sql|symlink|(?<=\.zst\.)txt)$/.exec(path) ?? [];
    Deno.mkdirSync(dirname(path), { recursive: true });
    if (form === "sql") new DatabaseSync(made).exec(`PRAGMA synchronous = OFF; ${text}`);
    else if (form === "symlink") Deno.symlinkSync(text.trim(), made);
    else if (form) write(made, zstdCompressSync(text));
    else write(path, text);
  }
}

async function repository(world, name) {
  const path = dirname(write(`${world.home}/work/${name}/README.md`, ""));
  await world.git(path, "init", "-qb", "main");
  await world.git(path, "config", "user.name", "test");
  await world.git(path, "config", "user.email", "test@example.com");
  await world.git(path, "commit", "-q", "--allow-empty", "-m", name);
  return path;
}

/** Runs the steps in a shell, and gives what the last one printed. */
async function runSteps(world, steps) {
  let printed = "";
  for (const step of steps) {
    const line = `carryover() { "$0" "$@"; }; ${step.replaceAll("/home/user", world.home)}`;
    const { code, out, err } = await world.exec("sh", ["-c", line, world.executable]);
    assert.equal(code, 0, `${step}: ${err}`);
    printed = out + err;
  }
  return printed;
}

for (const name of listNames(CASES).sort()) {
  const { steps, right, expect: wanted } = readJson(`${CASES}/${name}/case.json`);
  posixScenario(`${name}: ${right}`, async (world) => {
    const [shop, blog] = [await repository(world, "shop"), await repository(world, "blog")];
    await world.git(world.cwd = shop, "remote", "add", "origin", `https://${REMOTE}.git`);
    lay(`${CASES}/${name}`, world.home);
    const output = steps && await runSteps(world, steps);
    if (!steps) assert.deepEqual((await inProcess(world, { cwd: blog }).import()).errors, []);
    const entries = world.entries();
    const prompts = entries.filter(({ type }) => type === "user");
    if (wanted.prompts) {
      // A wanted prompt that starts with * need only end the stored one.
      const asWanted = ({ text }) =>
        wanted.prompts.find((one) => one[0] === "*" && text.endsWith(one.slice(1))) ?? text;
      assert.deepEqual(prompts.map(asWanted).sort(), wanted.prompts.toSorted());
    }
    if (wanted.commands) {
      assert.deepEqual(entries.flatMap(({ command }) => command ?? []), wanted.commands);
    }
    if (wanted.first_at) assert.equal(prompts[0].at, wanted.first_at);
    for (const file of wanted.in_shop ?? wanted.prompts ? world.files(/\/sessions\//) : []) {
      includes(read(`${dirname(dirname(file))}/project.json`), REMOTE);
    }
    const brief = await inProcess(world, { cwd: shop }).text("brief");
    for (
      const [text, has = [], lacks = []] of [
        [JSON.stringify(entries), wanted.stored, wanted.absent],
        [brief, wanted.brief_has, wanted.brief_lacks],
        [output, wanted.output_has, wanted.output_lacks],
      ]
    ) {
      includes(text, ...has);
      excludes(text, ...lacks);
    }
  });
}
