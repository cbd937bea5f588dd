import { HOSTS } from "../../src/hosts/catalog.ts";
import { hasTranscripts, loadTranscripts } from "../../src/hosts/transcripts.ts";

/** Every transcript reader, by its host's id. */
export const READERS = Object.fromEntries(
  await Promise.all(
    HOSTS.filter(hasTranscripts).map(async ({ id }) => [id, await loadTranscripts(id)]),
  ),
);
