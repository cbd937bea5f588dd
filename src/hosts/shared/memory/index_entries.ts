/** Recognises the lines of a `MEMORY.md` that only lead to other notes. */
import { basename } from "pathe";
import { BULLET } from "./sections.ts";

const LINK = /\]\((?!\w+:\/\/)[^()\n]{1,300}\.md(?:#[^()\n]{0,100})?(?: "[^"\n]{0,200}")?>?\)/i;
const WIKI_LINK = /\[\[(?!\s)[^[\]\n]{1,200}\]\]/;
const MARKDOWN_PATH = /(?<![\p{L}\p{N}_./:~\\-])[\p{L}\p{N}_./~\\-]{1,300}\.md\b/giu;
const NOTE_PATH = /(?:^|[\\/])memory[\\/]|^(?:\.\/)?(?:user|feedback|project|reference)[-_/]/i;
/** Files that belong to a repository, unless the memory folder has a note of the same name. */
const REPOSITORY_FILE = /^(?:readme|changelog|contributing|license|claude|agents|gemini)\.md$/i;
/** What stands before a file's name in "deploys.md: …", "See deploys.md" or "Deploys → a.md". */
const LEADS_TO_FILE =
  /(?:^|\b(?:see|read|details?|more|notes?)\b[^.;]{0,30}|[:(|→>—–]|\s-)[\s`*_"'[]*$/i;
/** The first words of "feedback_db — test on a real database". */
const LABEL = /^[`*[]*([^:—–|`*\]]{1,100}?)[`*\]]*(?:\s*[:—–]|\s-+\s|$)/;

const withoutType = (name: string): string =>
  name.toLowerCase().replace(/^(?:user|feedback|project|reference)[-_]|\.md$/g, "")
    .replace(/[-_ ]+/g, " ");

/**
 * Whether a line is an index's entry: a link to a Markdown file, a wiki link, or the name of a
 * note, whether or not the note exists. "Details in vpn.md" is an entry. "Update changelog.md on
 * each release" and "The steps are in docs/deploy.md" speak of the repository's files, and are
 * none.
 */
export function pointsToNote(line: string, notePaths: string[]): boolean {
  if (LINK.test(line) || WIKI_LINK.test(line)) return true;
  const text = line.trim().replace(BULLET, "");
  const namesNote = [...text.matchAll(MARKDOWN_PATH)].some(({ 0: written, index }) => {
    const path = written.replace(/^\.\//, "");
    if (NOTE_PATH.test(path) || notePaths.some((note) => note.endsWith(`/${path}`))) return true;
    if (REPOSITORY_FILE.test(basename(path))) return false;
    const before = text.slice(0, index);
    return /[\\/]/.test(path) ? /^\W*$/.test(before) : LEADS_TO_FILE.test(before.slice(-60));
  });
  const label = LABEL.exec(text)?.[1] ?? "";
  return namesNote || /^(?:user|feedback|project|reference)_[\w-]+\W* [—–] /.test(text) ||
    notePaths.some((note) => withoutType(basename(note)) === withoutType(label));
}
