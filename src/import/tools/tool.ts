/**
 * The interface that the reader of each other memory tool implements. A reader never stores
 * anything.
 */
import type { GLOBAL } from "../../home/layout.ts";
import type { Environment } from "../../system/environment.ts";
import type { Kind, Severity } from "../../vault/records/record.ts";

export type ProjectTest = (nameOrFolder: string) => boolean;

export interface MemoryTool {
  /** The tool's name after `--from`. */
  id: string;
  /** Describes what to give as PATH, for the error message when no store is found. */
  expects: string;
  /** Set if item keys are names that the user chose, so that two stores may have the same key. */
  hasPerStoreKeys?: true;
  /**
   * Finds the tool's stores in their default locations. `top` is the top of the current checkout.
   */
  find(env: Environment, top: string | undefined): ToolStore[] | Promise<ToolStore[]>;
  /** Returns a test of whether the user excluded a project in the tool, by its name or folder. */
  exclusions?(env: Environment): ProjectTest | Promise<ProjectTest>;
  /** Yields a store's items. Throws if the store as a whole cannot be read. */
  read(store: ToolStore, env: Environment): AsyncIterable<ToolItem>;
}

export interface ToolStore {
  /** A file or a folder. */
  path: string;
  /** The store's project, if the tool's settings give it and the store itself does not. */
  owner?: ItemOwner;
}

/** What a store says about an item's project. Without a `name`, the item has no known project. */
export interface ProjectClues {
  /** The tool's name for the project. */
  name?: string;
  /** Other names that the project may have in carryover. */
  aliases?: string[];
  remote?: string;
  /** Folders in which work on the project was done. */
  folders?: string[];
  /**
   * For a tool that stores only a hash: tests whether a remote, a URL or a folder has that hash.
   */
  matchesHash?(remoteOrFolder: string): boolean;
}

export type ItemOwner = ProjectClues | typeof GLOBAL;

export interface RecordItem {
  type: "record";
  owner: ItemOwner;
  /** Identifies the item within the tool, and stays the same when the item is edited there. */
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
  /** The key of the item that this item replaces. */
  supersedes?: string;
}

export interface ToolSession {
  id: string;
  branch?: string;
  /** Set if the session cannot show where work stopped, and so must not be used for a handoff. */
  background?: boolean;
  /** The host's own session that the tool's session describes. */
  original?: { host: string; session: string };
}

/** A message in a session. A reader yields a session's entries oldest first. */
export interface EntryItem {
  type: "entry";
  owner: ItemOwner;
  key: string;
  session: ToolSession;
  /** Who wrote the text. "next" is the agent's list of next steps. */
  role: "user" | "agent" | "next";
  text: string;
  at: number | undefined;
}

export type ToolItem =
  | RecordItem
  | EntryItem
  /**
   * An item that is left out on purpose. The report prints the reason after a count: "3 deleted".
   */
  | { type: "skipped"; reason: string }
  /** A file or a line that could not be read. The rest of the store is still imported. */
  | { type: "damaged"; path: string; message: string };

export const skippedItem = (reason: string): ToolItem => ({ type: "skipped", reason });
