/**
 * The interfaces that describe an agent host. Install, doctor, hooks, import and the support matrix
 * in the docs are all driven by these descriptions.
 */
import type { ConversationMessage } from "../handoff/whole_conversation.ts";
import type { Environment } from "../system/environment.ts";
import type { Fields } from "../system/json.ts";
import type { Artifact, Channel, ConfigFormat } from "./shared/install/artifact.ts";
import type { Dialect } from "./shared/hooks/dialect.ts";

export type InstallScope = "local" | "global";
/**
 * How memory reaches the host's model: through hooks, the MCP server's instructions, a rules file,
 * a brief file that is written in advance (`precomputed`), or setup by hand.
 */
export type Tier = "hook" | "instructions" | "rules" | "precomputed" | "manual";
/**
 * How we know that a channel works. `wire`: one of our tests saw our text in the real host's
 * request to a model. `docs`: the host's documentation says so.
 */
export type ChannelEvidence = "wire" | "docs" | "unverified";
export type Support = "yes" | "partly" | "no" | "unknown";

/** The target of an installation: its scope, its root folder, and the commands to configure. */
export interface Site {
  env: Environment;
  scope: InstallScope;
  /** Whether `scope` is "local", which means an installation into one project. */
  local: boolean;
  /** The project's root folder for the local scope, and the home folder for the global scope. */
  root: string;
  /** How a host starts the MCP server. */
  server: { command: string; args: string[]; env?: Record<string, string> };
  /** A command that hooks call, with their arguments appended, instead of the bridge script. */
  hookCommandPrefix?: string;
  /** The path of the file that holds the project's brief. Absent in the global scope. */
  briefFile?: string;
  /** Set when committed hook commands must also work on Windows, whatever this machine runs. */
  withWindows?: boolean;
  /** Whether the host with this id is in use on this machine. Absent in the local scope. */
  hasHost?(id: string): boolean;
  /** Whether the file exists and holds something besides carryover's own block. */
  hasUserContent(path: string): boolean;
}

/**
 * Something in the host's configuration that keeps our hooks from running, such as a setting or a
 * missing approval. `fix` tells the user how to remove it.
 */
export interface HookBlocker {
  message: string;
  fix: string;
}

/** Reads and parses a host's config file. A missing or broken file gives an empty object. */
export type ReadConfig = (path: string, format: ConfigFormat) => Fields;

/** Describes the extra memory instructions that a host can load in addition to its rules files. */
export interface MemoryExtension {
  root(env: Environment): string;

  template: "memory-extension" | "rule" | "skill";
  /** Whether the host's memory instructions can include a folder of skills. */
  skillsFolder: boolean;
  /** Whether the host has its own format for citing memory. */
  citations: boolean;
}

/** Describes one place in which a host's model keeps memory. `memories.ts` has the readers. */
export interface OwnMemory {
  /** The default path, in Markdown. */
  where: string;
  /** What counts as one fact there. */
  fact: string;
  /** `wire`: the real host writes there in one of our tests. `source`: the host's code says so. */
  evidence: "wire" | "source";
}

/** Describes how a host installs carryover as a plugin, with this repository as the marketplace. */
export interface Marketplace {
  /** The folder inside the plugin that holds this host's manifest. */
  manifestFolder: string;
  /** The key in a hook handler that holds the command for Windows. */
  windowsCommandKey?: string;
  /**
   * Set when the host lists both the plugin's MCP server and a same-named server in the settings.
   */
  listsBothServers?: boolean;
  /** Returns the enabled plugins, each as `name@marketplace`. */
  enabledPlugins(site: Site, read: ReadConfig): string[];
  /** The command that removes a plugin. The plugin's name is appended to it. */
  removeCommand: string;
  hookBlockers?(site: Site, read: ReadConfig, plugin: string): HookBlocker[];
}

/**
 * How a carryover command detects that this host's agent started it, and not the user. A variable
 * is written `NAME` or `NAME=value`. Never list a variable that users set themselves, such as a
 * home folder or an API key.
 */
export interface AgentShell {
  /** Variables that the host sets in its agent's shell, and never in the user's own shell. */
  variables?: string[];
  /**
   * Variables that the user's terminal may have too. They count only when no terminal is attached.
   */
  nonTerminalVariables?: string[];
  /** The names of the host's process. Defaults to `Host.program`. */
  processNames?: string[];
  /** Set when an ancestor process with one of these names identifies the host, with no variable. */
  detectByProcess?: boolean;
  /** Set when the process name identifies the host only while that process runs our MCP server. */
  detectByMcpServer?: boolean;
  /**
   * Set when the host writes a command to its transcript before running the command, so that
   * carryover can find its own command there.
   */
  detectByTranscript?: boolean;
}

/** The process names of a program that runs on Node, which differ between Node's versions. */
export const NODE_PROCESS_NAMES = ["node", "MainThread", "node-MainThread"];

/** A stored conversation that will be written out as a session in a host's own format. */
export interface SessionCopy {
  /**
   * The stored session's name. It is written into the copy, so that the host's transcript reader
   * can recognise the copied turns and skip them.
   */
  copyOf: string;
  messages: ConversationMessage[];
  cwd: string;
  branch?: string;
}

/** How a conversation is written as one of a host's own sessions, for `resume --whole`. */
export interface NativeSession {
  /** Returns the new session's id, and the path and records of its file. Writes nothing. */
  buildFile(env: Environment, copy: SessionCopy): { id: string; path: string; records: object[] };
  /** Returns the command that resumes the session with a first prompt. */
  resumeCommand(id: string, prompt: string): string[];
}

/** The part of a host's description that hooks load. Each host defines it in `<id>/hooks.ts`. */
export interface HookHost {
  id: string;
  name: string;
  aliases?: string[];
  /**
   * Returns the host's own files and folders. If any of them exists, the host counts as installed.
   * They are never treated as projects.
   */
  folders(env: Environment): string[];
  agentShell?: AgentShell;
  /** The format of the host's hook payloads and replies. Absent if we install no hooks for it. */
  dialect?: Dialect;
  /** Set when the host keeps all its sessions in one database, and no transcript file for each. */
  storesSessionsInDatabase?: boolean;
  /** Finds a session's transcript, when the hook's payload does not name the file. */
  locateTranscript?(env: Environment, session: string, folder: string): string | undefined;
}

/** The full description of a host. Each host defines it in `<id>/host.ts`. */
export interface Host extends HookHost {
  tier: Tier;
  /** The version that the real-host tests run. */
  testedVersion?: string;
  /** The channels that the host supports, and how we know that each one works. */
  evidence: Partial<Record<Channel, ChannelEvidence>>;
  mcp: {
    /** Whether the host shows an MCP server's `instructions` to the model. */
    instructions: Support;
    /** Whether the host's MCP client reports its workspace folders ("roots"). */
    roots: Support;
    /** Matches the name that the host's MCP client sends when it connects. */
    clientNamePattern?: RegExp;
    /** The key in a tool call's `_meta` that holds the session id. Defaults to `sessionId`. */
    sessionKey?: string;
    /** The environment variable in which the host passes the session id to the server. */
    sessionVariable?: string;
    /** Set when the host may start the server in another project's folder. */
    mayStartInWrongFolder?: boolean;
  };
  /** The name of the host's executable. */
  program?: string;
  /**
   * Returns the command that starts a session with a first prompt. If this is absent, `program` is
   * started with no arguments.
   */
  commandWithPrompt?(prompt: string): string[];
  nativeSession?: NativeSession;
  /** Returns the files and config entries to install. */
  artifacts(site: Site): Artifact[];
  /**
   * Returns lists of rules files. From each list, the host reads only the first file that exists.
   */
  firstMatchRuleFiles?(site: Site): string[][];
  /** For each channel, a setup step that the user must do by hand. */
  manualSteps?: Partial<Record<Channel, string>>;
  /** Returns the settings and missing approvals that keep our hooks from running. */
  hookBlockers?(site: Site, read: ReadConfig): HookBlocker[];
  /**
   * Returns the errors that make the host ignore a whole config file that holds our entries. Syntax
   * errors are not included.
   */
  configErrors?(site: Site, read: ReadConfig): HookBlocker[];
  ownMemory?: OwnMemory[];
  memoryExtension?: MemoryExtension;
  marketplace?: Marketplace;
}
