/** Checks the vault's format version, which is stored in the file `vault/format`. */
import type { Environment } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { readText, writeAtomic } from "../system/files.ts";
import type { Context } from "./context.ts";
import { vaultPath } from "./layout.ts";

/** The vault format that this version reads and writes. */
export const VAULT_FORMAT = 1;
export const FORMAT_FILE = "format";

/**
 * Throws unless `marker`, the content of a format file, is this version's format. `where` names the
 * vault in errors.
 */
export function checkFormatMarker(marker: string, where: string): void {
  const version = marker.trim();
  if (version === String(VAULT_FORMAT)) return;
  throw /^\d+$/.test(version) && Number(version) > VAULT_FORMAT
    ? new Failure(
      "NEWER_FORMAT",
      `${where} has vault format ${version}, newer than ${VAULT_FORMAT}: upgrade carryover`,
    )
    : new Failure(
      "REFUSED",
      `${where} has a damaged "${FORMAT_FILE}" file: it should read ${VAULT_FORMAT}`,
    );
}

/** Returns whether a vault exists. Throws if this version cannot open its format. */
export function checkFormat(env: Environment): boolean {
  const marker = readText(vaultPath(env, FORMAT_FILE));
  if (marker !== undefined) checkFormatMarker(marker, `"${vaultPath(env)}"`);
  return marker !== undefined;
}

export function checkWritesAllowed({ config }: Context): void {
  if (config.writesBlocked) throw new Failure("INVALID_CONFIG", config.writesBlocked);
}

/** Call before every write: creates the vault if needed, and throws if it must not be written. */
export function prepareVault(context: Context): void {
  checkWritesAllowed(context);
  if (!checkFormat(context.env)) {
    writeAtomic(vaultPath(context.env, FORMAT_FILE), `${VAULT_FORMAT}\n`);
  }
}
