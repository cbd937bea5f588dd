/**
 * In hybrid mode, 0.1.0 wrote an agreement file for each project: the version of each record that
 * the client and the server last had in common. The next sync gives these versions to both sides,
 * which add them to their lineages (`missing_lineage.ts`). The file is removed once the server has
 * answered.
 */
import { GLOBAL, vaultPath } from "../home/layout.ts";
import { statePath } from "../home/state.ts";
import { classifyPath, splitOwner } from "../sync/merge/files.ts";
import type { EarlierVersions } from "../sync/merge/vault.ts";
import type { Environment } from "../system/environment.ts";
import { attempt } from "../system/errors.ts";
import { readState, removeFile } from "../system/files.ts";
import { asFields } from "../system/json.ts";
import { updatedOf, versionOf } from "../vault/lineage.ts";
import { hashedRecordKey } from "../vault/tombstones.ts";

export type Agreement = Record<"project" | "global", EarlierVersions>;

/** Reads the agreement file. Returns undefined unless 0.1.0 made the project's last sync. */
export function readAgreement(
  env: Environment,
  project: string,
  includesGlobal: boolean,
): Agreement | undefined {
  const bases = readState<{ bases: unknown }>(statePath(env, "oldSyncAgreement", project))?.bases;
  if (!bases) return undefined;
  const agreement: Agreement = { project: [], global: [] };
  for (const [name, version] of Object.entries(asFields(bases))) {
    const pathInVault = name.startsWith(`${GLOBAL}/`) ? name : `projects/${project}/${name}`;
    const [owner = "", path = ""] = splitOwner(pathInVault) ?? [];
    const file = classifyPath(owner, path);
    if (file?.type !== "record" || typeof version !== "string") continue;
    const bytes = attempt(() => Deno.readFileSync(vaultPath(env, pathInVault)));
    const updated = bytes && versionOf(bytes) === version ? updatedOf(bytes) : "";
    const key = hashedRecordKey(file.id);
    agreement[owner === GLOBAL ? "global" : "project"].push({ key, version, updated });
  }
  return includesGlobal ? agreement : { ...agreement, global: [] };
}

export function removeAgreement(env: Environment, project: string): void {
  removeFile(statePath(env, "oldSyncAgreement", project));
}
