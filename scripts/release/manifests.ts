/** Renders the Homebrew formula, the Scoop manifest and the MCP manifests from their templates. */
import { fillTemplate } from "../../src/system/text.ts";
import { VERSION } from "../../src/system/version.ts";
import { ROOT } from "../build/project.ts";
import type { Release } from "./archives.ts";
import type { Target } from "./targets.ts";

const DESCRIPTION = "One project memory for every coding agent: briefs, handoffs and search";
/** Used when no repository is set. The `.invalid` domain is reserved, and never resolves. */
const PLACEHOLDER_URL = "https://repository.invalid/carryover";

export interface Repository {
  url: string;
  /** Where this version's files are downloaded from. */
  downloadsUrl: string;
  /** False when `url` is the placeholder. */
  isSet: boolean;
}

/** Reads the repository's URL from `CARRYOVER_REPOSITORY`, which the release workflow sets. */
export function repositoryFrom(variables: Record<string, string | undefined>): Repository {
  const url = variables.CARRYOVER_REPOSITORY?.replace(/\/$/, "") || PLACEHOLDER_URL;
  if (!/^https?:\/\/[\w.:/-]+$/.test(url)) {
    throw new Error(`CARRYOVER_REPOSITORY "${url}" is not a web address`);
  }
  return {
    url,
    downloadsUrl: `${url}/releases/download/v${VERSION}`,
    isSet: url !== PLACEHOLDER_URL,
  };
}

function render(template: string, values: Record<string, string>): string {
  const text = Deno.readTextFileSync(`${ROOT}/templates/release/${template}`);
  return fillTemplate(text, { version: VERSION, description: DESCRIPTION, ...values });
}

export function mcpBundleManifest(targets: readonly Target[]): string {
  const platforms = targets.map((
    { os },
  ) => ({ linux: "linux", macos: "darwin", windows: "win32" }[os]));
  return render("mcpb.json", { platforms: JSON.stringify([...new Set(platforms)]) });
}

/**
 * Returns the formula's Ruby `if`/`elsif` chain that selects a download. Homebrew's style check
 * does not allow `url` inside blocks such as `on_macos`.
 */
function formulaDownloads(archives: Release["archives"], downloads: string): string {
  const branches = (["macos", "linux"] as const).flatMap((os) =>
    (["arm", "intel"] as const).flatMap((cpu) => {
      const asset = archives.find(({ target }) => target.os === os && target.cpu === cpu)?.archive;
      const condition = `OS.${os === "macos" ? "mac" : os}? && Hardware::CPU.${cpu}?`;
      return asset
        ? `if ${condition}\n    url "${downloads}/${asset.name}"\n    sha256 "${asset.sha256}"\n`
        : [];
    })
  );
  return branches.length > 0 ? `  ${branches.join("  els")}  end` : "";
}

/**
 * Returns the MCP registry namespace: `io.github.<owner>` for GitHub, or else the reversed domain.
 */
function registryNamespace(url: string): string {
  const { hostname, pathname } = new URL(url);
  return hostname === "github.com"
    ? `io.github.${pathname.split("/")[1]}`
    : hostname.split(".").reverse().join(".");
}

/**
 * Returns the manifests by file name. Homebrew's and Scoop's are left out if they have no archive.
 */
export function renderManifests(
  { archives, mcpBundle }: Release,
  { url, downloadsUrl }: Repository,
): Record<string, string> {
  const windows = archives.find(({ target }) => target.os === "windows")?.archive;
  const formula = formulaDownloads(archives, downloadsUrl);
  const packages = [{
    registryType: "mcpb",
    identifier: `${downloadsUrl}/${mcpBundle.name}`,
    fileSha256: mcpBundle.sha256,
    transport: { type: "stdio" },
  }];
  const server = {
    ...JSON.parse(render("server.json", { url, namespace: registryNamespace(url) })),
    packages,
  };
  return {
    ...formula && { "carryover.rb": render("carryover.rb", { url, downloads: formula }) },
    ...windows &&
      {
        "carryover.json": render("scoop.json", {
          url,
          archive: `${downloadsUrl}/${windows.name}`,
          sha256: windows.sha256,
        }),
      },
    "server.json": `${JSON.stringify(server, null, 2)}\n`,
  };
}
