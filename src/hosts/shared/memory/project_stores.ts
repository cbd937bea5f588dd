/** Finds the stores of hosts that keep a project's memory in `projects/<slug>/memory`. */
import { absolutePath, type Environment } from "../../../system/environment.ts";
import { attempt } from "../../../system/errors.ts";
import { exists, listNames, readSlice, statOf } from "../../../system/files.ts";
import { asText, parseJson } from "../../../system/json.ts";
import { namesIfReadable } from "../folders.ts";
import type { FoundStore } from "./store.ts";

const TRANSCRIPT_HEAD_BYTES = 64 * 1024;
/** How many of a folder's transcripts are asked for their working directory. */
const MAX_TRANSCRIPTS_ASKED = 20;

/** Returns the first `cwd` in a transcript of JSON lines. */
export function startFolderOf(env: Environment, transcript: string): string | undefined {
  if (!statOf(transcript)?.isFile) return undefined;
  const head = attempt(() => readSlice(transcript, 0, TRANSCRIPT_HEAD_BYTES)) ?? "";
  const folder = asText(parseJson(/"cwd":\s*("(?:[^"\\]|\\.)*")/.exec(head)?.[1] ?? ""));
  return folder ? absolutePath(env, folder) : undefined;
}

interface ProjectLayout {
  /** The folders that hold `projects/`. */
  roots: string[];
  /** The path from a project's folder to its transcripts, such as `/chats`. */
  transcriptsPath: string;
  /** Whether the host gives this name to the memory of a session that starts in the folder. */
  isNameOf(name: string, folder: string): boolean;
}

/** Returns each project's store. A slug is ambiguous, so the transcripts supply the exact path. */
export function projectStores(env: Environment, layout: ProjectLayout): FoundStore[] {
  return [...new Set(layout.roots)].flatMap((root) =>
    listNames(`${root}/projects`).sort().flatMap((slug): FoundStore[] => {
      const project = `${root}/projects/${slug}`;
      if (!exists(`${project}/memory`)) return [];
      const transcripts = project + layout.transcriptsPath;
      const startFolders = namesIfReadable(transcripts, ".jsonl").sort()
        .slice(0, MAX_TRANSCRIPTS_ASKED)
        .flatMap((name) => startFolderOf(env, `${transcripts}/${name}`) ?? []);
      const folders = [...new Set(startFolders)].filter((folder) => layout.isNameOf(slug, folder));
      const path = `${project}/memory`;
      return [{ path, reach: "checkout", slug, ...folders.length > 0 && { folders } }];
    })
  );
}
