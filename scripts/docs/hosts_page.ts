/** Generates `docs/hosts.md` from the host catalog. */
import { HOSTS } from "../../src/hosts/catalog.ts";
import type { AgentShell, Host, InstallScope } from "../../src/hosts/host.ts";
import { describeHost } from "../../src/hosts/support_matrix.ts";
import { fillTemplate } from "../../src/system/text.ts";
import { ROOT } from "../build/project.ts";
import { exampleSite } from "./example_site.ts";

const row = (...cells: string[]): string => `| ${cells.join(" | ")} |`;

/**
 * Returns a table cell that lists the files `install` writes for a host, and the channels it skips.
 */
function installedFilesCell(host: Host, scope: InstallScope): string {
  const artifacts = host.artifacts(exampleSite(scope));
  const paths = artifacts.flatMap((artifact) =>
    "path" in artifact && !artifact.path.endsWith("/.agents/skills") ? artifact.path : []
  );
  const skippedChannels = artifacts.flatMap((artifact) =>
    artifact.type === "skip" && !artifact.paste ? artifact.channel : []
  );
  const displayPaths = [...new Set(paths)].map((path) =>
    `\`${path.replace("/HOME", "~").replace("/PROJECT/", "")}\``
  );
  return [
    displayPaths.join(", "),
    skippedChannels.length > 0 &&
    skippedChannels.map((channel) => `no ${channel === "mcp" ? "MCP" : channel}`).join(", "),
  ]
    .filter(Boolean).join(
      "; ",
    ) || "printed text";
}

/**
 * The ways to detect that a command runs in an agent's shell. Each has a description, its
 * requirements, and a function that returns a host's details, `true`, or nothing if the host lacks
 * it.
 */
const SHELL_DETECTIONS: [string, string, (shell: AgentShell) => string[] | boolean | undefined][] =
  [
    ["A variable", "", ({ variables }) => variables],
    [
      "A variable that your own terminal may have too",
      "No terminal",
      (shell) => shell.nonTerminalVariables,
    ],
    [
      "The host is an ancestor process",
      "No terminal; git",
      ({ detectByProcess }) => detectByProcess,
    ],
    [
      "An ancestor process runs carryover's MCP server",
      "No terminal; git",
      ({ detectByMcpServer }) => detectByMcpServer,
    ],
    [
      "The host's transcript shows the command as running",
      "No terminal",
      (shell) => shell.detectByTranscript,
    ],
  ];

function shellRows(): string[] {
  return SHELL_DETECTIONS.map(([description, requirements, detailsOf]) => {
    const hosts = HOSTS.flatMap(({ id, agentShell = {} }) => {
      const details = detailsOf(agentShell);
      if (!details) return [];
      return details === true ? `\`${id}\`` : `\`${id}\` (${details.join(", ")})`;
    });
    return row(description, requirements, hosts.join(", "));
  });
}

export function hostsPage(): string {
  const hosts = HOSTS.map(describeHost);
  return fillTemplate(Deno.readTextFileSync(`${ROOT}/templates/hosts-page.md`), {
    matrix: hosts.map(({ id, name, aliases, tier, evidence, instructions, roots, tested }) =>
      row(
        [id, ...aliases].map((text) => `\`${text}\``).join(", "),
        name,
        tier,
        Object.entries(evidence).map(([channel, label]) => `${channel} (${label})`).join(", "),
        instructions,
        roots,
        tested ?? "",
      )
    ).join("\n"),
    steps: hosts.filter(({ steps }) => steps.length > 0).map(({ id, steps }) =>
      row(`\`${id}\``, steps.join(" "))
    ).join("\n"),
    memories: HOSTS.flatMap(({ id, ownMemory = [] }) =>
      ownMemory.map(({ where, fact, evidence }) => row(`\`${id}\``, where, fact, evidence))
    ).join("\n"),
    shells: shellRows().join("\n"),
    files: HOSTS.map((host) =>
      row(`\`${host.id}\``, installedFilesCell(host, "global"), installedFilesCell(host, "local"))
    ).join("\n"),
  });
}
