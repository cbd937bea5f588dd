/** `deno task release [--target NAME]…`: archives, checksums and package manifests, in `dist/release/`. */
import { parseArgs } from "node:util";
import { removeTree, writeAtomic } from "../src/system/files.ts";
import { fill } from "../src/system/text.ts";
import { compile } from "./build/compile.ts";
import { DIST, ROOT, script } from "./build/project.ts";
import { type Built, pack } from "./release/archives.ts";
import { manifests, type Repository, repositoryFrom } from "./release/manifests.ts";
import { TARGETS } from "./release/targets.ts";

function writeRest(folder: string, built: Built[], repository: Repository): void {
  const sums = built.flatMap(({ archive, bundle }) => [archive, bundle]).map(({ sha256, name }) =>
    `${sha256}  ${name}\n`
  );
  const installers = ["install.sh", "install.ps1"].map((name) => [
    name,
    fill(Deno.readTextFileSync(`${ROOT}/scripts/${name}`), {
      baseUrl: repository.isSet ? repository.downloads : "",
    }),
  ]);
  const files = {
    SHA256SUMS: sums.join(""),
    ...Object.fromEntries(installers),
    ...manifests(built, repository),
  };
  for (const [name, text] of Object.entries<string>(files)) {
    writeAtomic(`${folder}/${name}`, text, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
  }
}

await script(async () => {
  const { values } = parseArgs({
    args: Deno.args,
    options: { target: { type: "string", multiple: true }, out: { type: "string" } },
  });
  const targets = values.target?.flatMap((list) => list.split(",")).map((wanted) => {
    const target = TARGETS.find(({ name, triple }) => wanted === name || wanted === triple);
    if (!target) {
      throw new Error(
        `Unknown target "${wanted}": use ${TARGETS.map(({ name }) => name).join(", ")} or compat`,
      );
    }
    return target;
  }) ?? TARGETS;
  const repository = repositoryFrom(Deno.env.toObject());
  const folder = values.out ?? `${DIST}/release`;
  if (!values.out) removeTree(folder);
  const built: Built[] = [];
  for (const target of targets) {
    built.push(await pack(folder, target, (output) => compile(output, target.triple)));
    console.log(`${folder}/${built.at(-1)?.archive.name}`);
  }
  writeRest(folder, built, repository);
  if (!repository.isSet) {
    console.log("CARRYOVER_REPOSITORY is not set, so the manifests hold a placeholder address.");
  }
  if (!targets.some(({ os }) => os === "windows")) {
    console.log("No Windows archive was built, so there is no Scoop manifest.");
  }
});
