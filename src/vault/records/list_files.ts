/**
 * Lists the record files in an owner's `records` folder, including files that people named by hand.
 */
import { listFolder, statOf, TEMPORARY_SUFFIX } from "../../system/files.ts";
import { type DamagedFile, fileOf, KINDS, MARKDOWN_EXTENSION, recordId, slugOf } from "./record.ts";
import type { RecordAddress } from "./record.ts";

const MAX_DEPTH = 8;
/**
 * Extensions of files that a person may have meant as records. Editors' backup files do not match.
 */
const TEXT_EXTENSIONS = /\.(?:markdown|mdx?|txt|ya?ml)$/i;

const isVisibleEntry = ({ name }: Deno.DirEntry): boolean =>
  name[0] !== "." && !name.endsWith(TEMPORARY_SUFFIX);

export interface RecordFiles {
  slugs: string[];
  /** Files that are not read, and why. */
  unread: DamagedFile[];
  /** Whether the folder has subfolders, whose changes do not affect its own stamp. */
  nested: boolean;
}

/** Lists the record files in one kind's folder and its subfolders. */
export function listRecordFiles(
  directory: string,
  folder: Omit<RecordAddress, "slug">,
): RecordFiles {
  const names: RecordFiles = { slugs: [], unread: [], nested: false };
  const visit = (prefix: string, depth: number): void => {
    for (
      const { name, isDirectory } of listFolder(`${directory}/${prefix}`).filter(isVisibleEntry)
    ) {
      const path = `${directory}/${prefix}${name}`;
      if (MARKDOWN_EXTENSION.test(name)) names.slugs.push(slugOf(prefix + name));
      else if (isDirectory && depth < MAX_DEPTH) {
        names.nested = true;
        visit(`${prefix}${name}/`, depth + 1);
      } else if (isDirectory) {
        names.unread.push({ path, problem: `it is over ${MAX_DEPTH} folders deep` });
      } else if (TEXT_EXTENSIONS.test(name)) {
        names.unread.push({ path, problem: "only files that end in .md are read: rename it" });
      }
    }
  };
  visit("", 0);
  // Two files can share an id only if a slug is not plain ASCII, or still ends in `.md` in some
  // case.
  if (!names.slugs.some((slug) => /[^ -~]|\.md$/i.test(slug))) return names;
  // If two files have the same id, prefer the file whose name appears unchanged in the id.
  const idOf = (slug: string): string => recordId({ ...folder, slug });
  const appearsInId = (slug: string): boolean => idOf(slug).endsWith(`-${slug}`);
  const slugsById = new Map<string, string>();
  for (const slug of names.slugs.sort((a, b) => Number(appearsInId(b)) - Number(appearsInId(a)))) {
    const other = slugsById.get(idOf(slug));
    if (other === undefined) slugsById.set(idOf(slug), slug);
    else {
      const problem = `it has the same id as ${fileOf(other)}: rename it`;
      names.unread.push({ path: `${directory}/${fileOf(slug)}`, problem });
    }
  }
  return { ...names, slugs: [...slugsById.values()] };
}

/**
 * Reports text files directly in the `records` folder, and subfolders that are not named after a
 * kind.
 */
export function findMisplacedFiles(recordsFolder: string): DamagedFile[] {
  return listFolder(recordsFolder).filter(isVisibleEntry).flatMap(({ name, isDirectory }) => {
    const path = `${recordsFolder}/${name}`;
    // On a case-insensitive file system, `Trap` is the folder `trap`.
    const isKind = KINDS.some((kind) =>
      kind === name ||
      (kind === name.toLowerCase() && statOf(`${recordsFolder}/${kind}`)?.ino === statOf(path)?.ino)
    );
    const holdsText = isDirectory
      ? listFolder(path).some(isVisibleEntry)
      : TEXT_EXTENSIONS.test(name);
    if (isKind || !holdsText) return [];
    return { path, problem: `a record belongs in one of the folders ${KINDS.join(", ")}` };
  });
}
