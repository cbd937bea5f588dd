/** Making two projects of one vault one, by the same merge that sync uses. */
import { ownerFolder } from "../../home/layout.ts";
import { PROJECT_FILE, withNamesOf } from "../../projects/projects.ts";
import { fateOf, LINEAGE_FILE, versionOf } from "../../vault/lineage.ts";
import { classify, isLinePath, tombstoneFile } from "./files.ts";
import type { EarlierVersions, Vault } from "./vault.ts";
import { finalId, type Projects, updateProject } from "./projects.ts";
import type { OpenOptions } from "./folder_state.ts";
import { listItems, readTransfer } from "./outgoing.ts";
import { conflictPath } from "./record.ts";
import { orLeftBehind, type Outcome } from "./outcome.ts";
import { type Replica, withReplica } from "./replica.ts";

/** Whether it is a record under a name that is read here, and never synced. */
const isOddRecord = (owner: string, path: string): boolean =>
  /^records\/\P{Cc}+$/u.test(path) && !classify(owner, path);

async function moveOddRecords(source: Replica, target: Replica, outcome: Outcome): Promise<void> {
  for (const path of source.folder.list().paths.filter((path) => isOddRecord(source.owner, path))) {
    await orLeftBehind(outcome, `${ownerFolder(source.owner)}/${path}`, async () => {
      const [bytes, other] = [await source.folder.read(path), await target.folder.read(path)];
      if (!bytes) return;
      const differs = other && versionOf(other) !== versionOf(bytes);
      const place = differs ? conflictPath(path, bytes) : path;
      target.folder.write(place, bytes);
      source.folder.remove(path);
      if (differs) outcome.conflicts.push(`${ownerFolder(target.owner)}/${place}`);
    });
  }
}

async function moveItems(source: Replica, target: Replica, outcome: Outcome): Promise<void> {
  const { folder } = source;
  const moved = [];
  const items = listItems(source);
  for (const { key, path = tombstoneFile(key) } of items) {
    const size = isLinePath(path) ? (await folder.read(path))?.length : undefined;
    const transfer = await readTransfer(source, key);
    if (!transfer || !await target.take(transfer)) continue;
    moved.push({ path, size });
    const file = classify(source.owner, path);
    if (file?.type !== "record" || !transfer.bytes) continue;
    const fate = fateOf(target.lineageOf(key), versionOf(transfer.bytes));
    if (fate === "replaced" || fate === "removed") folder.history?.keep(file.address, fate);
  }
  // Nothing is removed until the other folder has all of it on disk.
  target.save();
  for (const { path, size } of moved) {
    const remove = async (): Promise<void> => {
      // A hook may have added to it meanwhile. The next command moves the rest.
      if (size !== undefined && (await folder.read(path))?.length !== size) return;
      folder.remove(path);
      outcome.changes.push({ path: `${ownerFolder(source.owner)}/${path}`, change: "deleted" });
    };
    await (isLinePath(path) ? folder.locked(path, remove) : remove());
  }
  await moveOddRecords(source, target, outcome);
  if (moved.length === items.length) folder.remove(LINEAGE_FILE);
  folder.history?.moveTo(target.owner);
}

/** Moves all that one project's folder holds into another's. The caller holds the vault's `linking`. */
export async function moveFiles(
  vault: Vault,
  [from, into]: [string, string],
  outcome: Outcome,
  earlier?: (owner: string) => EarlierVersions | undefined,
): Promise<void> {
  const { paths, leftBehind } = vault.folder(from).list();
  const isMoved = (path: string): boolean =>
    path !== PROJECT_FILE && (!!classify(from, path) || isOddRecord(from, path));
  if (!paths.some(isMoved) && leftBehind.length === 0) return;
  const optionsFor = (owner: string): OpenOptions => (
    { sessions: true, everything: true, outcome, earlier: earlier?.(owner) }
  );
  await orLeftBehind(
    outcome,
    ownerFolder(from),
    () =>
      withReplica(
        vault,
        from,
        optionsFor(from),
        (source) =>
          withReplica(
            vault,
            into,
            optionsFor(into),
            (target) => moveItems(source, target, outcome),
          ),
      ),
  );
}

/** Notes in both projects' files, and in `projects`, that `from` is now `into`. */
export async function noteLink(
  vault: Vault,
  projects: Projects,
  [from, into]: [string, string],
  outcome: Outcome,
): Promise<void> {
  const source = projects.get(finalId(projects, from));
  const target = projects.get(finalId(projects, into));
  if (!source || !target || source === target) return;
  const joined = await updateProject(
    vault,
    target.id,
    outcome,
    (stored = target) => withNamesOf(stored, source),
  );
  const linked = joined && await updateProject(
    vault,
    source.id,
    outcome,
    (stored = source) => ({ ...stored, linkedTo: target.id }),
  );
  for (const project of [joined, linked]) if (project) projects.set(project.id, project);
}

/** Empties the folder of every linked project into the one that it is part of. */
export async function settleLinks(
  vault: Vault,
  projects: Projects,
  outcome: Outcome,
  earlier?: (owner: string) => EarlierVersions | undefined,
): Promise<void> {
  for (const id of projects.keys()) {
    const into = finalId(projects, id);
    if (into !== id) await vault.linking(() => moveFiles(vault, [id, into], outcome, earlier));
  }
}
