/** The Homebrew formula, the Scoop manifest and the MCP registry's entry, from their templates. */
import { fill } from "../../src/system/text.ts";
import { VERSION } from "../../src/system/version.ts";
import { ROOT } from "../build/project.ts";
import type { Built } from "./archives.ts";
import type { Target } from "./targets.ts";

const DESCRIPTION = "One project memory for every coding agent: briefs, handoffs and search";
/** A name that is reserved never to exist. */
const PLACEHOLDER = "https://repository.invalid/carryover";

export interface Repository {
  url: string;
  /** Where this version's files are downloaded from. */
  downloads: string;
  isSet: boolean;
}

/** The repository's address is one setting: `CARRYOVER_REPOSITORY`, which a workflow sets to its own. */
export function repositoryFrom(variables: Record<string, string | undefined>): Repository {
  const url = variables.CARRYOVER_REPOSITORY?.replace(/\/$/, "") || PLACEHOLDER;
  if (!/^https?:\/\/[\w.:/-]+$/.test(url)) {
    throw new Error(`CARRYOVER_REPOSITORY "${url}" is not a web address`);
  }
  return { url, downloads: `${url}/releases/download/v${VERSION}`, isSet: url !== PLACEHOLDER };
}

function render(template: string, values: Record<string, string>): string {
  const text = Deno.readTextFileSync(`${ROOT}/templates/release/${template}`);
  return fill(text, { version: VERSION, description: DESCRIPTION, ...values });
}

export function bundleManifest({ os }: Target, executable: string): string {
  return render("mcpb.json", {
    executable,
    platform: { linux: "linux", macos: "darwin", windows: "win32" }[os],
  });
}

function formulaDownloads(built: Built[], downloads: string): string {
  return (["macos", "linux"] as const).flatMap((os) => {
    const blocks = (["arm", "intel"] as const).flatMap((cpu) => {
      const { archive } = built.find(({ target }) => target.os === os && target.cpu === cpu) ?? {};
      return archive
        ? `    on_${cpu} do\n      url "${downloads}/${archive.name}"\n      sha256 "${archive.sha256}"\n    end`
        : [];
    });
    return blocks.length > 0 ? `  on_${os} do\n${blocks.join("\n")}\n  end` : [];
  }).join("\n\n");
}

/** The registry gives each GitHub owner a namespace, and any other site its reversed domain. */
function namespaceOf(url: string): string {
  const { hostname, pathname } = new URL(url);
  return hostname === "github.com"
    ? `io.github.${pathname.split("/")[1]}`
    : hostname.split(".").reverse().join(".");
}

/** The manifests that the built targets allow, by file name. */
export function manifests(built: Built[], { url, downloads }: Repository): Record<string, string> {
  const windows = built.find(({ target }) => target.os === "windows")?.archive;
  const formula = formulaDownloads(built, downloads);
  const packages = built.map(({ bundle }) => ({
    registryType: "mcpb",
    identifier: `${downloads}/${bundle.name}`,
    fileSha256: bundle.sha256,
    transport: { type: "stdio" },
  }));
  const server = {
    ...JSON.parse(render("server.json", { url, namespace: namespaceOf(url) })),
    packages,
  };
  return {
    ...formula && { "carryover.rb": render("carryover.rb", { url, downloads: formula }) },
    ...windows &&
      {
        "carryover.json": render("scoop.json", {
          url,
          archive: `${downloads}/${windows.name}`,
          sha256: windows.sha256,
        }),
      },
    "server.json": `${JSON.stringify(server, null, 2)}\n`,
  };
}
