/** `deno task compile [--target TRIPLE | --compat]`: builds the executable `dist/carryover`. */
import { parseArgs } from "node:util";
import { compile } from "./build/compile.ts";
import { DIST, EXE_SUFFIX, runScript } from "./build/project.ts";

await runScript(async () => {
  const { values } = parseArgs({
    args: Deno.args,
    options: { compat: { type: "boolean" }, target: { type: "string" } },
  });
  const target = values.compat ? "compat" : values.target;
  const output = `${DIST}/carryover${
    target ? (target.includes("windows") ? ".exe" : "") : EXE_SUFFIX
  }`;
  await compile(output, target);
  console.log(output);
});
