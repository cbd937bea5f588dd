/**
 * 0.1.0 and 0.2.0 wrote git commits that name no destination, and 0.1.0 kept no lineage. For such a
 * history, the root commits stand in for the destination's name. The history is also the only sign
 * that a version was replaced or purged, so its versions are copied into the lineages
 * (`missing_lineage.ts`) before the history is dropped.
 */
import { nulSeparated } from "../system/git.ts";
import { updatedOf, versionOf } from "../vault/lineage.ts";
import { tombstoneName } from "../vault/tombstones.ts";
import { classify, splitOwner } from "../sync/merge/files.ts";
import type { EarlierVersions } from "../sync/merge/vault.ts";
import { readBlobs, type Repository } from "../sync/git/repository.ts";

const BATCH = 500;

/** Every version of a record in a commit and its ancestors, by owner. */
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
    const file = classify(owner, path);
    return blob && file?.type === "record" ? { owner, key: tombstoneName(file.id), blob } : [];
  });
  const owners = new Map<string, EarlierVersions>();
  for (let from = 0; from < records.length; from += BATCH) {
    const batch = records.slice(from, from + BATCH);
    const contents = await readBlobs(repository, batch.map(({ blob }) => blob));
    for (const { owner, key, blob } of batch) {
      const bytes = contents.get(blob) ?? new Uint8Array();
      const version = { key, version: versionOf(bytes), updated: updatedOf(bytes) };
      if (!owners.get(owner)?.push(version)) owners.set(owner, [version]);
    }
  }
  return owners;
}

/** The destination names of a history that states none: the start of each root commit's hash. */
export async function destinationsOfHistory(
  repository: Repository,
  commit: string,
): Promise<string[]> {
  const { text } = await repository.run(["rev-list", "--max-parents=0", commit, "--"]);
  return text.split("\n").map((root) => root.slice(0, 16)).sort();
}
