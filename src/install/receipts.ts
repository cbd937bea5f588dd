/**
 * Reads and writes the receipts: the state file that records what was installed on this machine,
 * and where the original files are backed up. The field names are part of the stored format.
 */
import { statePath } from "../home/state.ts";
import type { Channel } from "../hosts/shared/install/artifact.ts";
import type { InstallScope } from "../hosts/host.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readState, writeAtomic } from "../system/files.ts";
import type { Piece } from "./pieces.ts";
import type { TemplateValues } from "./templates.ts";

/** What was installed for one host, in one project or globally. */
export interface Installation extends Pick<TemplateValues, "memoryDir" | "skillsRoot"> {
  host: string;
  scope: InstallScope;
  root: string;
  version: string;
  /** When each channel was first installed, in milliseconds since the epoch. */
  since: Partial<Record<Channel, number>>;
  pieces: Piece[];
}

export interface FileReceipt {
  /** The path of the backup made before the first change. Absent if the file did not exist. */
  backup?: string;
  mode?: number;
  /** Checksums of the versions of the file that an install wrote and nobody else has edited. */
  pristine: string[];
}

export interface Receipts {
  installations: Installation[];
  /** The receipt of each changed file, by its path with symbolic links resolved. */
  files: Record<string, FileReceipt>;
  /** The folders that an install created. */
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

/** Writes `bytes` to a private, timestamped backup outside any repository, and returns its path. */
export function backUp(env: Environment, path: string, bytes: Uint8Array, suffix: string): string {
  const time = new Date(env.now()).toISOString().replace(/[-:]/g, "");
  const backup = statePath(env, "backup", `${path.split("/").at(-1)}.${time}.${suffix}`);
  writeAtomic(backup, bytes, { durable: true });
  return backup;
}
