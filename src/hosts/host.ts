/** What a host file states. Install, doctor, hooks, import and the documented matrix all read it. */
import type { Message } from "../handoff/whole.ts";
import type { Environment } from "../system/environment.ts";
import type { Fields } from "../system/json.ts";
import type { Artifact, Channel, Format } from "./shared/install/artifact.ts";
import type { Dialect } from "./shared/hooks/dialect.ts";

export type InstallScope = "local" | "global";
export type Tier = "hook" | "instructions" | "rules" | "precomputed" | "manual";
/** `wire`: a test of ours saw it in the real host's request to a model. */
export type Evidence = "wire" | "docs" | "unverified";
export type Support = "yes" | "partly" | "no" | "unknown";

/** Where an installation goes. */
export interface Site {
  env: Environment;
  scope: InstallScope;
  local: boolean;
  /** The product root for the local scope, and the home folder for the global one. */
  root: string;
  /** How a host starts the MCP server. */
  server: { command: string; args: string[]; env?: Record<string, string> };
  /** The command that takes a hook's arguments, where that is not the bridge. */
  hookStarter?: string;
  /** The project's brief as a file. Absent in the global scope. */
  briefFile?: string;
  /** Set when committed hooks must serve a teammate on Windows, whatever this machine is. */
  withWindows?: boolean;
  /** Whether a file is there and holds more than our block. */
  isUsers(path: string): boolean;
}

/** A switch or approval of the host's own that keeps our hooks from running. */
export interface Gate {
  message: string;
  fix: string;
}

/** Reads a config file for a gate. A missing or broken one is empty. */
export type ReadConfig = (path: string, format: Format) => Fields;

/** How a host is given memory instructions beyond its rules. */
export interface Extension {
  root(env: Environment): string;

  template: "memory-extension" | "rule" | "skill";
  skillsFolder: boolean;
  citations: boolean;
}

/** How a host takes carryover as a plugin, from the marketplace that this repository is. */
export interface Marketplace {
  /** The plugin's folder that holds this host's manifest. */
  manifestFolder: string;
  /** The key of a hook's handler that holds its command on Windows. */
  windowsKey?: string;
  /** Set when the plugin's MCP server does not give way to one of the same name in the settings. */
  listsBothServers?: boolean;
  /** The plugins that are switched on, each as `name@marketplace`. */
  enabled(site: Site, read: ReadConfig): string[];
  /** The command that removes a plugin, up to the plugin's name. */
  removal: string;
  gates?(site: Site, read: ReadConfig, plugin: string): Gate[];
}

/**
 * How a command can tell that this host's agent started it. A variable is written `NAME` or
 * `NAME=value`. Never list a variable that people set themselves, such as a home folder or a key.
 */
export interface AgentShell {
  /** Variables that the host sets in its agent's shell, and in no shell of the person's. */
  variables?: string[];
  /** Variables that a person's terminal may have too, and that count only without a terminal. */
  variablesOffTerminal?: string[];
  /** The names of the host's process, where that is not `program`. */
  processes?: string[];
  /** Set when an ancestor process with such a name is proof enough, without any variable. */
  knownByProcess?: boolean;
  /** Set when such a process is proof only while it runs our MCP server. */
  knownByServer?: boolean;
  /** Set when the host writes a command to its transcript before it runs the command. */
  knownByTranscript?: boolean;
}

/** The process names of a program that runs on Node, which differ between Node's versions. */
export const NODE_PROCESSES = ["node", "MainThread", "node-MainThread"];

/** A stored conversation that is to become a host's own session. */
export interface SessionCopy {
  /** The stored session's name. The host's reader knows the copy by it, and passes over the copied turns. */
  copyOf: string;
  messages: Message[];
  cwd: string;
  branch?: string;
}

/** How a conversation is written as one of a host's own sessions, for `resume --whole`. */
export interface NativeSession {
  /** The new session's id, and its file. Nothing is written yet. */
  file(env: Environment, copy: SessionCopy): { id: string; path: string; records: object[] };
  /** The command that resumes it with a first prompt. */
  command(id: string, prompt: string): string[];
}

/** The part of a host that hooks load. A host states it in `<id>/hooks.ts`. */
export interface HookHost {
  id: string;
  name: string;
  aliases?: string[];
  /** The host's own files and folders. If any exists, the host is installed. None is a project. */
  folders(env: Environment): string[];
  shell?: AgentShell;
  dialect?: Dialect;
  /** Set when the host keeps all its sessions in one database, and no transcript file for each. */
  storesSessionsInDatabase?: boolean;
  /** Finds a session's transcript, when the hook's payload does not name the file. */
  locateTranscript?(env: Environment, session: string, folder: string): string | undefined;
}

/** A whole host. A host states it in `<id>/host.ts`. */
export interface Host extends HookHost {
  tier: Tier;
  /** The version that the real-host tests run. */
  tested?: string;
  /** The channels that it has, and how each is known. */
  evidence: Partial<Record<Channel, Evidence>>;
  mcp: {
    instructions: Support;
    roots: Support;
    /** Matches the name that its MCP client gives. */
    client?: RegExp;
    /** The key of a call's `_meta` that names its session, where that is not `sessionId`. */
    sessionKey?: string;
    /** The variable that tells the server its session. */
    sessionVariable?: string;
    /** Set when it may start the server in another project's folder. */
    strayFolder?: boolean;
  };
  program?: string;
  /** The command that opens a session with a first prompt. Without it, `program` is started bare. */
  withPrompt?(prompt: string): string[];
  nativeSession?: NativeSession;
  artifacts(site: Site): Artifact[];
  /** Lists of rules files of which it reads only the first that exists. */
  firstMatch?(site: Site): string[][];
  /** What only the user can do, for each channel. */
  steps?: Partial<Record<Channel, string>>;
  gates?(site: Site, read: ReadConfig): Gate[];
  /** What makes it ignore a file that holds something of ours, beyond the file not parsing. */
  voids?(site: Site, read: ReadConfig): Gate[];
  extension?: Extension;
  marketplace?: Marketplace;
}
