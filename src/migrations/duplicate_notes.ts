/**
 * Earlier releases imported a Markdown note as a new record whenever its heading had changed, so
 * one file may have several records. An import now updates one of them, and supersedes the others
 * here.
 */
import type { Context } from "../home/context.ts";
import { editOperation } from "../operations/edit.ts";
import { performOperation } from "../operations/perform.ts";
import type { Project } from "../projects/projects.ts";
import { isOpen, type MemoryRecord } from "../vault/records/record.ts";

/** Marks the duplicates as superseded, except for records that are closed or were not imported. */
export async function supersedeDuplicateNotes(
  context: Context,
  project: Project,
  duplicates: Pick<MemoryRecord, "id" | "origin" | "status">[],
): Promise<void> {
  for (const { id, origin, status } of duplicates) {
    if (origin !== "import" || !isOpen(status)) continue;
    await performOperation(context, project, editOperation, { id, status: "superseded" }, {
      origin: "import",
    });
  }
}
