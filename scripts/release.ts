/**
 * `deno task release [--target NAME]…`: writes archives, checksums, install scripts and package
 * manifests to `dist/release/`.
 */
import { parseArgs } from "node:util";
import { removeTree, writeAtomic } from "../src/system/files.ts";
import { fillTemplate } from "../src/system/text.ts";
import { compile } from "./build/compile.ts";
import { DIST, ROOT, runScript } from "./build/project.ts";
import { packRelease, type Release } from "./release/archives.ts";
import { renderManifests, type Repository, repositoryFrom } from "./release/manifests.ts";
import { TARGETS } from "./release/targets.ts";

function writeSupportingFiles(folder: string, release: Release, repository: Repository): void {
  const assets = [...release.archives.map(({ archive }) => archive), release.mcpBundle];
  const checksumLines = assets.map(({ sha256, name }) => `${sha256}  ${name}\n`);
  const installers = ["install.sh", "install.ps1"].map((name) => [
    name,
    fillTemplate(Deno.readTextFileSync(`${ROOT}/scripts/${name}`), {
      baseUrl: repository.isSet ? repository.downloadsUrl : "",
    }),
  ]);
  const files = {
    SHA256SUMS: checksumLines.join(""),
    ...Object.fromEntries(installers),
    ...renderManifests(release, repository),
  };
  for (const [name, text] of Object.entries<string>(files)) {
    writeAtomic(`${folder}/${name}`, text, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
  }
}

await runScript(async () => {
  const { values } = parseArgs({
    args: Deno.args,
    options: { target: { type: "string", multiple: true }, out: { type: "string" } },
  });
  const targets = values.target?.flatMap((list) => list.split(",")).map((requested) => {
    const target = TARGETS.find(({ name, triple }) => requested === name || requested === triple);
    if (!target) {
      throw new Error(
        `Unknown target "${requested}": use ${
          TARGETS.map(({ name }) => name).join(", ")
        } or compat`,
      );
    }
    return target;
  }) ?? TARGETS;
  const repository = repositoryFrom(Deno.env.toObject());
  const folder = values.out ?? `${DIST}/release`;
  if (!values.out) removeTree(folder);
  const release = await packRelease(
    folder,
    targets,
    (output, { triple }) => compile(output, triple),
  );
  for (const { archive } of release.archives) console.log(`${folder}/${archive.name}`);
  writeSupportingFiles(folder, release, repository);
  if (!repository.isSet) {
    console.log("CARRYOVER_REPOSITORY is not set, so the manifests hold a placeholder address.");
  }
  if (!targets.some(({ os }) => os === "windows")) {
    console.log("No Windows archive was built, so there is no Scoop manifest.");
  }
});
