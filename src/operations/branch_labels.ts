/** Finds the branch labels of the records among search hits. */
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import { SUPERSEDED_LABEL } from "../handoff/branches/branch_work.ts";
import type { Hit } from "../search/search.ts";
import { listRecords } from "../vault/records/listing.ts";
import { KINDS, recordId } from "../vault/records/record.ts";
import type { Call } from "./operation.ts";

export async function branchLabelsOfHits(
  { context, project }: Call,
  hits: Hit[],
): Promise<Map<Hit, string | undefined>> {
  const labelByHit = new Map<Hit, string | undefined>();
  const recordHits = hits.filter(({ kind }) => kind !== "message");
  for (const [id, projectHits] of Map.groupBy(recordHits, (hit) => hit.project)) {
    const kinds = KINDS.filter((kind) => projectHits.some((hit) => hit.kind === kind));
    const listing = await listRecords(context, id, { kinds, ownOnly: true, quick: true });
    const hitById = new Map(projectHits.map((hit) => [hit.id, hit]));
    const records = listing.records.filter((record) => hitById.has(recordId(record)));
    // The caller's repository says nothing about another project's branches.
    const branchStates = id === project.id
      ? branchStatesFor(context, project)
      : branchStatesFor({ ...context, clientBranches: undefined }, { id });
    const labels = await branchStates.labels(records);
    records.forEach((record, index) => {
      const hit = hitById.get(recordId(record));
      if (hit) {
        labelByHit.set(
          hit,
          labels[index] ?? (record.status === "superseded" ? SUPERSEDED_LABEL : undefined),
        );
      }
    });
  }
  return labelByHit;
}
