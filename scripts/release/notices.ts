/** Collects the licences of the runtime and of every npm package in an executable. */
import { listNames } from "../../src/system/files.ts";
import { ROOT } from "../build/project.ts";

/** The licences of what a package includes from others, as paths from the repository root. */
const INCLUDED_WORKS: Record<string, string> = {
  "stopword": "node_modules/stopword/dist/3rd-party.txt",
  "stopwords-iso": "templates/release/stopwords-notice.txt",
  // The package has no licence file, neither for itself nor for the Snowball algorithms.
  "snowball-stemmers": "templates/release/snowball-notice.txt",
};

/** Returns the text of `THIRD-PARTY-NOTICES.txt`. `inputs` are the bundle's source files. */
export function thirdPartyNotices(inputs: string[]): string {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const packages = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(
      Deno.readTextFileSync(`${ROOT}/${folder}/package.json`),
    );
    const texts = listNames(`${ROOT}/${folder}`).filter((file) =>
      /^(?:licen[sc]e|notice)/i.test(file)
    )
      .map((file) => `${folder}/${file}`).concat(INCLUDED_WORKS[name] ?? [])
      .map((path) => Deno.readTextFileSync(`${ROOT}/${path}`).trim());
    return [`${name} ${version} (${license})`, ...texts].join("\n\n");
  });
  const runtime = Deno.readTextFileSync(`${ROOT}/templates/release/runtime-notice.txt`).trim();
  return `${[runtime, ...new Set(packages.sort())].join(`\n\n${"-".repeat(72)}\n\n`)}\n`;
}
