/** Moves one project's files into another project of the same vault, using sync's merge. */
import { ownerFolder } from "../../home/layout.ts";
import { PROJECT_FILE, withRemotesAndRootsOf } from "../../projects/projects.ts";
import { LINEAGE_FILE, versionOf, versionStateOf } from "../../vault/lineage.ts";
import { classifyPath, isLinePath, tombstoneFile } from "./files.ts";
import type { EarlierVersions, Vault } from "./vault.ts";
import { type Projects, resolveLinks, updateProject } from "./projects.ts";
import type { OpenOptions } from "./folder_state.ts";
import { listItems, readTransfer } from "./outgoing.ts";
import { conflictPath } from "./record.ts";
import { type MergeOutcome, orLeftBehind } from "./outcome.ts";
import { type Replica, withReplica } from "./replica.ts";

/** Whether a path is a record that can be read locally but has a name that sync rejects. */
const isUnsyncableRecord = (owner: string, path: string): boolean =>
  /^records\/\P{Cc}+$/u.test(path) && !classifyPath(owner, path);

async function moveUnsyncableRecords(
  source: Replica,
  target: Replica,
  outcome: MergeOutcome,
): Promise<void> {
  for (
    const path of source.folder.list().paths.filter((path) =>
      isUnsyncableRecord(source.owner, path)
    )
  ) {
    await orLeftBehind(outcome, `${ownerFolder(source.owner)}/${path}`, async () => {
      const [bytes, existing] = [await source.folder.read(path), await target.folder.read(path)];
      if (!bytes) return;
      const differs = existing && versionOf(existing) !== versionOf(bytes);
      const targetPath = differs ? conflictPath(path, bytes) : path;
      target.folder.write(targetPath, bytes);
      source.folder.remove(path);
      if (differs) outcome.conflicts.push(`${ownerFolder(target.owner)}/${targetPath}`);
    });
  }
}

async function moveItems(source: Replica, target: Replica, outcome: MergeOutcome): Promise<void> {
  const { folder } = source;
  const moved = [];
  const items = listItems(source);
  for (const { key, path = tombstoneFile(key) } of items) {
    const size = isLinePath(path) ? (await folder.read(path))?.length : undefined;
    const transfer = await readTransfer(source, key);
    if (!transfer || !await target.receive(transfer)) continue;
    moved.push({ path, size });
    const file = classifyPath(source.owner, path);
    if (file?.type !== "record" || !transfer.bytes) continue;
    const state = versionStateOf(target.lineageOf(key), versionOf(transfer.bytes));
    if (state === "replaced" || state === "removed") folder.history?.keep(file.address, state);
  }
  // Save the target first, so that nothing is removed before it is on disk there.
  target.save();
  for (const { path, size } of moved) {
    const remove = async (): Promise<void> => {
      // Keep the file if a hook has appended to it meanwhile. The next command moves the rest.
      if (size !== undefined && (await folder.read(path))?.length !== size) return;
      folder.remove(path);
      outcome.changes.push({ path: `${ownerFolder(source.owner)}/${path}`, change: "deleted" });
    };
    await (isLinePath(path) ? folder.locked(path, remove) : remove());
  }
  await moveUnsyncableRecords(source, target, outcome);
  if (moved.length === items.length) folder.remove(LINEAGE_FILE);
  folder.history?.moveTo(target.owner);
}

/**
 * Moves everything from one project's folder into another's. The caller holds the vault's link
 * lock.
 */
export async function moveFiles(
  vault: Vault,
  [from, into]: [string, string],
  outcome: MergeOutcome,
  earlier?: (owner: string) => EarlierVersions | undefined,
): Promise<void> {
  const { paths, leftBehind } = vault.folder(from).list();
  const isMoved = (path: string): boolean =>
    path !== PROJECT_FILE && (!!classifyPath(from, path) || isUnsyncableRecord(from, path));
  if (!paths.some(isMoved) && leftBehind.length === 0) return;
  const optionsFor = (owner: string): OpenOptions => (
    { sessions: true, includesDamagedAndExpired: true, outcome, earlier: earlier?.(owner) }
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

/** Records that `from` is linked to `into`, in both projects' files and in the `projects` map. */
export async function recordLink(
  vault: Vault,
  projects: Projects,
  [from, into]: [string, string],
  outcome: MergeOutcome,
): Promise<void> {
  const source = projects.get(resolveLinks(projects, from));
  const target = projects.get(resolveLinks(projects, into));
  if (!source || !target || source === target) return;
  const updatedTarget = await updateProject(
    vault,
    target.id,
    outcome,
    (stored = target) => withRemotesAndRootsOf(stored, source),
  );
  const updatedSource = updatedTarget && await updateProject(
    vault,
    source.id,
    outcome,
    (stored = source) => ({ ...stored, linkedTo: target.id }),
  );
  for (const project of [updatedTarget, updatedSource]) {
    if (project) projects.set(project.id, project);
  }
}

/** Moves the files of every linked project into the project that it is linked to. */
export async function moveLinkedProjects(
  vault: Vault,
  projects: Projects,
  outcome: MergeOutcome,
  earlier?: (owner: string) => EarlierVersions | undefined,
): Promise<void> {
  for (const id of projects.keys()) {
    const into = resolveLinks(projects, id);
    if (into !== id) await vault.withLinkLock(() => moveFiles(vault, [id, into], outcome, earlier));
  }
}
