/** Reads the facts in a host's memory file, and prepares each fact's text for the vault. */
import type { HostFact, MemoryReader } from "../../hosts/shared/memory/store.ts";
import type { Environment } from "../../system/environment.ts";
import { Failure } from "../../system/errors.ts";
import { checksum } from "../../system/hash.ts";
import { LIMITS } from "../../system/limits.ts";
import { decodeStrictly } from "../../system/stdio.ts";
import { type RecordContent, recordContentOf } from "../tools/record_content.ts";
import type { MemoryFile } from "./memory_files.ts";
import { sketchOf } from "./recognise.ts";
import type { TrackedFact } from "./tracked.ts";

/** A fact as its file has it now. */
export type SeenFact = HostFact & Pick<TrackedFact, "file" | "position" | "content" | "sketch"> & {
  source: MemoryFile;
};

type FactText = Pick<RecordContent, "kind" | "title" | "body" | "tags">;

export async function readFacts(
  env: Environment,
  reader: MemoryReader,
  source: MemoryFile,
): Promise<SeenFact[]> {
  const { path, size } = source;
  if (size > LIMITS.hostMemoryFile) {
    throw new Failure("REFUSED", `it is over the limit of ${LIMITS.hostMemoryFile} bytes`);
  }
  const text = decodeStrictly(Deno.readFileSync(path), "the file");
  const facts = await reader.factsIn(text, path, env);
  if (facts.length > LIMITS.hostFacts) {
    throw new Failure("REFUSED", `it has more than ${LIMITS.hostFacts} facts`);
  }
  const byPosition = new Map<string, SeenFact>();
  for (const fact of facts) {
    const { key, kind, title = "", body, folders } = fact;
    // One file may state the same fact for two projects.
    const position = checksum(JSON.stringify([path, key, key && folders]));
    const content = checksum(JSON.stringify([kind, title, body, folders]));
    const sketch = sketchOf(`${title} ${body}`);
    byPosition.set(position, { ...fact, source, file: checksum(path), position, content, sketch });
  }
  return [...byPosition.values()];
}

/** Returns a fact's redacted title and body, or undefined if nothing is left. */
export function storableFact({ kind, title, body, tags = [] }: HostFact): FactText | undefined {
  const content = recordContentOf(
    { type: "record", key: "A fact", owner: {}, kind, title, body },
    tags,
    [],
  );
  return content && { kind, title: content.title, body: content.body, tags: content.tags };
}
