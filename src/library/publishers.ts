/**
 * Publishers: the library's API for installing one host's memory instructions. Each is a thin
 * wrapper around the installer.
 */
import { findHost, HOSTS } from "../hosts/catalog.ts";
import type { Host, MemoryExtension } from "../hosts/host.ts";
import { openContext } from "../hosts/open_context.ts";
import { isDetected } from "../install/detect.ts";
import { type InstallRequest, runInstaller } from "../install/installer.ts";
import { renderContent } from "../install/templates.ts";
import { toolOperations } from "../operations/table.ts";
import { currentEnvironment } from "../system/environment.ts";
import type { Variables } from "./variables.ts";

/** The options for rendering and publishing instructions. */
export interface PublishContext {
  /** `memoryDir` is the vault's path, as the instructions should give it. */
  config: { memoryDir: string };
  /** The skills folder's path, as the instructions should give it. */
  skillsRoot: string;
  /** Receives one line for each file. */
  log?: ((message: string) => void) | { info?(message: string): void };
  /** Replaces the process's environment variables. */
  env?: Variables;
}

/** What publishing, or unpublishing, did. */
export interface PublishResult {
  /** The host's id. */
  hostId: string;
  /** The folder that the host reads. */
  extensionRoot: string;
  /** The files that were written or removed. */
  filesWritten: string[];
  /** The files that were left as they were. */
  skipped: string[];
}

/** Installs the instructions for using carryover's memory where one host reads them. */
export interface Publisher {
  /** The host's id. */
  hostId: string;
  /** The features that the host's instructions support. */
  capabilities: {
    instructionsMd: boolean;
    skillsFolder: boolean;
    citationFormat: boolean;
    readPathTemplate: boolean;
  };
  /** Returns the folder that the host reads. */
  resolveExtensionRoot(env?: Variables): string;
  /** Whether the host is on this machine. */
  isHostAvailable(env?: Variables): boolean;
  /** Returns the text that `publish` writes. */
  renderInstructions(context: PublishContext): string;
  /** Writes the instructions. It is idempotent. */
  publish(context: PublishContext): Promise<PublishResult>;
  /** Removes the instructions. */
  unpublish(env?: Variables): Promise<PublishResult>;
}

const CHANNEL_BY_TEMPLATE = {
  "memory-extension": "extension",
  "rule": "rules",
  "skill": "skills",
} as const;

function createPublisher(host: Host, extension: MemoryExtension): Publisher {
  const templateValues = ({ config, skillsRoot }: PublishContext) => ({
    tools: toolOperations(),
    memoryDir: config.memoryDir,
    skillsRoot,
  });
  const install = async (
    env: Variables | undefined,
    overrides: Partial<InstallRequest>,
    log?: PublishContext["log"],
  ): Promise<PublishResult> => {
    const context = await openContext(currentEnvironment(env));
    const { results } = await runInstaller(context, {
      hosts: [host],
      scope: "global",
      policy: "update",
      channels: [CHANNEL_BY_TEMPLATE[extension.template]],
      tools: toolOperations(),
      publishing: true,
      apply: true,
      ...overrides,
    });
    for (const { status, path, reason } of results) {
      const line = `${status} ${path}${reason ? `: ${reason}` : ""}`;
      if (typeof log === "function") log(line);
      else log?.info?.(line);
    }
    const pathsWhere = (wasChanged: boolean): string[] =>
      results.filter(({ status }) =>
        (status === "installed" || status === "removed") === wasChanged
      )
        .map(({ path }) => path);
    return {
      hostId: host.id,
      extensionRoot: extension.root(context.env),
      filesWritten: pathsWhere(true),
      skipped: pathsWhere(false),
    };
  };
  return {
    hostId: host.id,
    capabilities: {
      instructionsMd: extension.template !== "skill",
      skillsFolder: extension.skillsFolder,
      citationFormat: extension.citations,
      readPathTemplate: true,
    },
    resolveExtensionRoot: (env) =>
      extension.root(currentEnvironment(env && { HOME: Deno.env.get("HOME"), ...env })),
    isHostAvailable: (env) => isDetected(currentEnvironment(env), host),
    renderInstructions(context): string {
      const site = {
        env: currentEnvironment(context.env),
        local: false,
        server: { command: "carryover", args: [] },
      };
      return renderContent({ template: extension.template }, site, {
        ...templateValues(context),
        executable: "carryover",
      });
    },
    publish: (context) => install(context.env, templateValues(context), context.log),
    unpublish: (env) => install(env, { remove: true }),
  };
}

/** The publisher of each host that has one, by the host's id. */
export const PUBLISHERS: Readonly<Record<string, Publisher>> = Object.fromEntries(
  HOSTS.flatMap((host) =>
    host.memoryExtension ? [[host.id, createPublisher(host, host.memoryExtension)]] : []
  ),
);

/**
 * Returns the publisher for a host's id or alias, or undefined if it has none.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const [hostId = ""] = Object.keys(PUBLISHERS);
 * const context = { config: { memoryDir: "/srv/vault" }, skillsRoot: "/srv/skills", env: { HOME:
 * "/home/dev" } }; assert.match(publisherFor(hostId)?.renderInstructions(context) ?? "",
 * /\/srv\/vault\/projects/); assert.equal(publisherFor("no-such-host"), undefined);
 * ```
 */
export function publisherFor(hostId: string): Publisher | undefined {
  return PUBLISHERS[findHost(hostId)?.id ?? ""];
}
