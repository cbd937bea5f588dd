/** What has been installed on this machine, and what was there before. */
import { statePath } from "../home/state.ts";
import type { Channel } from "../hosts/shared/install/artifact.ts";
import type { InstallScope } from "../hosts/host.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readState, writeAtomic } from "../system/files.ts";
import type { Piece } from "./pieces.ts";
import type { Wording } from "./templates.ts";

export interface Installation extends Pick<Wording, "memoryDir" | "skillsRoot"> {
  host: string;
  scope: InstallScope;
  root: string;
  version: string;
  /** When each channel was first installed. */
  since: Partial<Record<Channel, number>>;
  pieces: Piece[];
}

export interface FileReceipt {
  /** The backup of the file as it was before the first change. Absent if there was no file. */
  backup?: string;
  mode?: number;
  /** Digests of contents that hold no later edit of anyone else's. */
  pristine: string[];
}

export interface Receipts {
  installations: Installation[];
  /** By real path. */
  files: Record<string, FileReceipt>;
  /** The folders that had to be created. */
  folders: string[];
}

const receiptsPath = (env: Environment): string => statePath(env, "receipts");

export function readReceipts(env: Environment): Receipts {
  return {
    installations: [],
    files: {},
    folders: [],
    ...readState<Partial<Receipts>>(receiptsPath(env)),
  };
}

export function writeReceipts(env: Environment, receipts: Receipts): void {
  writeAtomic(receiptsPath(env), JSON.stringify(receipts), { durable: true });
}

export function readBackup({ backup }: FileReceipt): Uint8Array | undefined {
  return backup === undefined ? undefined : attempt(() => Deno.readFileSync(backup));
}

/** Copies content to a private, timestamped backup outside any repository, and gives its path. */
export function backUp(env: Environment, path: string, bytes: Uint8Array, tag: string): string {
  const time = new Date(env.now()).toISOString().replace(/[-:]/g, "");
  const backup = statePath(env, "backup", `${path.split("/").at(-1)}.${time}.${tag}`);
  writeAtomic(backup, bytes, { durable: true });
  return backup;
}
