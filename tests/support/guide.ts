/** Runs the shell examples of the manual's guide. */
import assert from "node:assert/strict";
import { dirname } from "pathe";
import { includes, read, ROOT } from "./world.ts";

/** The `sh` blocks of a page. `place` is a block's opening comment, such as "Your teammate". */
export function examplesOf(page) {
  const blocks = [...read(`${ROOT}/${page}`).matchAll(/```sh\n(?:# (.*)\n)?([^]*?)```/g)];
  assert.ok(blocks.length > 0);
  return blocks.map(([, place, script]) => ({ place, script }));
}

/** Runs an example, which must succeed and print the text of each `# →` line. Returns the output. */
export async function runExample(world, script, { cwd, path = dirname(world.executable) } = {}) {
  const env = { PATH: `${path}:${world.env.PATH}` };
  const { code, out, err } = await world.exec("sh", ["-ec", script], { cwd, env });
  assert.equal(code, 0, script + err);
  includes(out, ...script.match(/(?<=# → ).*/g) ?? []);
  return out;
}
