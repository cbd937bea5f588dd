/**
 * Reads transcripts that are one JSON document. The parser is large, so hooks import this on
 * demand.
 */
import {
  readWhileParsing,
  type Transcripts,
  type TurnsOrUnknown,
} from "../hosts/shared/transcripts/reader.ts";
import { Failure } from "../system/errors.ts";
import { statOf } from "../system/files.ts";
import { asFields, type Fields } from "../system/json.ts";
import { parseSingleJsonValue, type Shrink } from "../system/large_json.ts";
import { LIMITS } from "../system/limits.ts";
import { readChunks } from "../system/lines.ts";

/** Parses the file. Returns {} if the file is missing or the parser rejects it. */
function parseDocument(path: string, shrink?: Shrink): Fields {
  if ((statOf(path)?.size ?? 0) > LIMITS.transcriptDocument) {
    throw new Failure(
      "REFUSED",
      `"${path}" is over the limit of ${LIMITS.transcriptDocument} bytes`,
    );
  }
  try {
    return asFields(parseSingleJsonValue(readChunks(path), shrink));
  } catch (error) {
    if (error instanceof Failure || !statOf(path)) return {};
    throw error;
  }
}

/** Returns the turns of a single-document transcript, or of a JSON export of a host's database. */
export function readDocument(
  source: Exclude<Transcripts, { form: "lines" }>,
  path: string,
): TurnsOrUnknown {
  return source.form === "database"
    ? source.readExport?.(parseDocument(path))
    : source.read(parseDocument(path, source.readItem && readWhileParsing(source.readItem)));
}
