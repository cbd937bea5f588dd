/** What every other memory tool's reader provides. A reader only reads: it stores nothing. */
import type { GLOBAL } from "../../home/layout.ts";
import type { Environment } from "../../system/environment.ts";
import type { Kind, Severity } from "../../vault/records/record.ts";

export type ProjectTest = (nameOrFolder: string) => boolean;

export interface MemoryTool {
  /** Its name after `--from`. */
  id: string;
  /** What to name as PATH, for the message when no store is found. */
  expects: string;
  /** Set where keys are names that the user chose, and so may recur in another store. */
  keysRecur?: true;
  /** Its stores in their default places. `top` is the work tree that the command runs in. */
  find(env: Environment, top: string | undefined): Store[] | Promise<Store[]>;
  /** Returns a test of whether its user has excluded a project, by the project's name or folder. */
  exclusions?(env: Environment): ProjectTest | Promise<ProjectTest>;
  /** Streams what a store holds. It throws if the store as a whole cannot be read. */
  read(store: Store, env: Environment): AsyncIterable<Item>;
}

export interface Store {
  /** A file or a folder. */
  path: string;
  /** Whose it is, where the tool's settings say so and the store itself does not. */
  owner?: Owner;
}

/** What a store says about a project. Without a `name` it names none. */
export interface Clues {
  /** What the tool calls it. */
  name?: string;
  /** Other names that it may have here. */
  aliases?: string[];
  remote?: string;
  /** Folders in which it was worked on. */
  folders?: string[];
  /** For a tool that keeps only a hash: whether a project's remote, address or folder gives that hash. */
  hashes?(remoteOrFolder: string): boolean;
}

export type Owner = Clues | typeof GLOBAL;

export interface RecordItem {
  type: "record";
  owner: Owner;
  /** What tells it from the tool's other items, and stays the same when it is edited there. */
  key: string;
  kind: Kind;
  /** By default, the body's first sentence. */
  title?: string;
  body: string;
  status?: string;
  severity?: Severity;
  paths?: string[];
  tags?: string[];
  created?: number;
  updated?: number;
  /** The key of the item that it replaces. */
  supersedes?: string;
}

export interface ToolSession {
  id: string;
  branch?: string;
  /** Set where it cannot say where work stopped, and so must not give a handoff. */
  background?: boolean;
  /** The host's own session, of which this is the tool's account. */
  original?: { host: string; session: string };
}

/** Something said in a session. A session's entries come oldest first. */
export interface EntryItem {
  type: "entry";
  owner: Owner;
  key: string;
  session: ToolSession;
  role: "user" | "agent" | "next";
  text: string;
  at: number | undefined;
}

export type Item =
  | RecordItem
  | EntryItem
  /** Left out on purpose. The reason follows a number, as in "3 deleted". */
  | { type: "skipped"; reason: string }
  /** A file or a line that could not be read. The rest of the store still is. */
  | { type: "damaged"; path: string; message: string };

export const skipped = (reason: string): Item => ({ type: "skipped", reason });
