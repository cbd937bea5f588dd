/** Reads MemPalace's text chunks ("drawers") from each of its SQLite backends. */
import { asFields, asText, type Fields, parseJsonWithDepthLimit } from "../../system/json.ts";
import { type DatabaseReader, truncatedColumn } from "./shared/database.ts";
import { wrongFormatError } from "./shared/files.ts";

/** The metadata key that holds a drawer's text. */
export const DRAWER_TEXT_KEY = "chroma:document";
const DRAWERS_PER_PAGE = 100;

/** A collection of drawers. Each drawer is its metadata, with its `row` and its `embedding_id`. */
export interface Drawers {
  /** Yields every drawer. The text may be left out. */
  all(): AsyncGenerator<Fields>;
  /** Returns the drawer in a row, with its text. */
  at(row: number): Promise<Fields | undefined>;
}

/** Returns the metadata of the drawers in a range of rows, keyed by row. */
async function metadataOf(
  reader: DatabaseReader,
  from: number,
  to: number,
): Promise<Map<number, Fields>> {
  const sql = `SELECT id, key, ${
    truncatedColumn("string_value")
  }, CAST(int_value AS REAL) AS whole, float_value
    FROM embedding_metadata WHERE id BETWEEN ? AND ?`;
  const drawers = new Map<number, Fields>();
  for (const { id, key, string_value, whole, float_value } of await reader.query(sql, from, to)) {
    const drawer = drawers.get(Number(id)) ?? {};
    drawers.set(
      Number(id),
      Object.assign(drawer, { [asText(key)]: string_value ?? whole ?? float_value }),
    );
  }
  return drawers;
}

function chromaDrawers(reader: DatabaseReader, collection: string): Drawers {
  return {
    async *all() {
      const segments = (await reader.query(
        "SELECT id FROM segments WHERE scope = 'METADATA' AND collection = ?",
        collection,
      )).map(({ id }) => id);
      const sql =
        `SELECT id, segment_id, embedding_id FROM embeddings WHERE id > ? ORDER BY id LIMIT ${DRAWERS_PER_PAGE}`;
      for (let after = -1, page; (page = await reader.query(sql, after)).length > 0;) {
        const metadata = await metadataOf(reader, after + 1, after = Number(page.at(-1)?.id));
        for (const { id, segment_id, embedding_id } of page) {
          if (segments.includes(segment_id)) {
            yield { ...metadata.get(Number(id)), row: id, embedding_id };
          }
        }
      }
    },
    at: async (row) => (await metadataOf(reader, row, row)).get(row),
  };
}

/** Reads the drawers of the backend `sqlite_exact`. */
function sqliteExactDrawers(reader: DatabaseReader, collection: string): Drawers {
  const drawerOf = ({ row, id, document, metadata_json }: Fields): Fields => ({
    ...asFields(parseJsonWithDepthLimit(asText(metadata_json))),
    [DRAWER_TEXT_KEY]: document,
    row,
    embedding_id: id,
  });
  return {
    async *all() {
      for await (const row of reader.rows("documents", ["collection_id", "id", "metadata_json"])) {
        if (asText(row.collection_id) === collection) yield drawerOf(row);
      }
    },
    async at(row) {
      const columns = ["document", "metadata_json"].map(truncatedColumn).join();
      const rows = await reader.query(`SELECT ${columns} FROM documents WHERE rowid = ?`, row);
      return rows.map(drawerOf)[0];
    },
  };
}

/** Opens the first of the named collections that the database has. */
export async function openDrawers(
  reader: DatabaseReader,
  collectionNames: string[],
): Promise<Drawers> {
  const isChroma = (await reader.columns("segments")).length > 0;
  if (!isChroma && !(await reader.columns("documents")).includes("metadata_json")) {
    throw wrongFormatError("a MemPalace database");
  }
  for (const name of collectionNames) {
    const [collection] = await reader.query("SELECT id FROM collections WHERE name = ?", name);
    if (collection) {
      return (isChroma ? chromaDrawers : sqliteExactDrawers)(reader, asText(collection.id));
    }
  }
  throw wrongFormatError(`a palace: it has no collection "${collectionNames[0]}"`);
}
