/**
 * Reads the git histories that sync wrote in 0.1.0 and 0.2.0. Their commits name no sync
 * destination, so the root commits serve as the destination's name. 0.1.0 also kept no lineage (the
 * list of a record's versions), so its history is the only evidence that a version was replaced or
 * purged. The versions are therefore copied into the lineages (`missing_lineage.ts`) before the
 * history is deleted.
 */
import { nulSeparated } from "../system/git.ts";
import { updatedOf, versionOf } from "../vault/lineage.ts";
import { hashedRecordKey } from "../vault/tombstones.ts";
import { classifyPath, splitOwner } from "../sync/merge/files.ts";
import type { EarlierVersions } from "../sync/merge/vault.ts";
import { readBlobs, type Repository } from "../sync/git/repository.ts";

const BLOBS_PER_BATCH = 500;

/** Returns every record version in a commit and its ancestors, by owner. */
export async function versionsInHistory(
  repository: Repository,
  commit: string,
): Promise<Map<string, EarlierVersions>> {
  const flags = ["--raw", "-z", "-m", "--root", "--no-abbrev", "--no-renames", "--diff-filter=AM"];
  // Each change is two fields: ":<modes> <old blob> <new blob> <status>", and the path.
  const fields = nulSeparated(await repository.run(["log", "--format=", ...flags, commit, "--"]));
  const records = fields.flatMap((field, index) => {
    const blob = /:\d+ 100\d+ \w+ (\w+) [AM]$/.exec(field)?.[1];
    const [owner = "", path = ""] = splitOwner(fields[index + 1] ?? "") ?? [];
    const file = classifyPath(owner, path);
    return blob && file?.type === "record" ? { owner, key: hashedRecordKey(file.id), blob } : [];
  });
  const owners = new Map<string, EarlierVersions>();
  for (let from = 0; from < records.length; from += BLOBS_PER_BATCH) {
    const batch = records.slice(from, from + BLOBS_PER_BATCH);
    const contents = await readBlobs(repository, batch.map(({ blob }) => blob));
    for (const { owner, key, blob } of batch) {
      const bytes = contents.get(blob) ?? new Uint8Array();
      const version = { key, version: versionOf(bytes), updated: updatedOf(bytes) };
      if (!owners.get(owner)?.push(version)) owners.set(owner, [version]);
    }
  }
  return owners;
}

/**
 * Returns destination names for a history that states none: the first 16 digits of each root
 * commit's hash.
 */
export async function destinationsOfHistory(
  repository: Repository,
  commit: string,
): Promise<string[]> {
  const { text } = await repository.run(["rev-list", "--max-parents=0", commit, "--"]);
  return text.split("\n").map((root) => root.slice(0, 16)).sort();
}
