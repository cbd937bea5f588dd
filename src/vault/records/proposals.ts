/**
 * Stores the edits that agents have proposed and a person has yet to review. Proposals are never
 * synced.
 */
import type { Environment } from "../../system/environment.ts";
import { describeError, Failure } from "../../system/errors.ts";
import { listNames, modifiedAt, removeFile, statOf, writeAtomic } from "../../system/files.ts";
import { sha256Hex } from "../../system/hash.ts";
import { asFields, asTexts, firstText, parseJson } from "../../system/json.ts";
import { decode } from "../../system/text.ts";
import { hashedRecordKey } from "../tombstones.ts";
import { PROPOSAL_EXTENSION, proposalFolder, type RecordChange, splitVersion } from "./history.ts";
import { parseRecord } from "./parsing.ts";
import { type MemoryRecord, type RecordAddress, recordId } from "./record.ts";
import {
  changedFields,
  type Edit,
  EDITABLE_FIELDS,
  type EditableField,
  formatRecordFile,
} from "./writing.ts";

export interface Proposal extends RecordChange {
  id: string;
  address: RecordAddress;
  at: number;
  /** Only what the agent changed, so that it still applies after other edits. */
  edit: Edit;
  path: string;
}

/** The limit per record. Beyond it, the oldest proposals are deleted. */
const MAX_PROPOSALS = 20;

function valuesOf(record: MemoryRecord, fields: EditableField[]): Edit {
  return Object.fromEntries(fields.map((field) => [field, record[field]]));
}

/** Returns the edit that copies these fields, with the branch on which the record was written. */
export function editOf(record: MemoryRecord, fields: EditableField[]): Edit {
  return { ...valuesOf(record, fields), savedOn: record.savedOn };
}

/**
 * Saves an edit as a proposal without applying it, and returns its id. A repeated edit gets the
 * same id.
 */
export async function propose(
  env: Environment,
  address: RecordAddress,
  { before, after }: { before: MemoryRecord; after: MemoryRecord },
  change: RecordChange,
): Promise<string> {
  const fields = changedFields(before, after);
  const id = sha256Hex(JSON.stringify([before.id, fields, valuesOf(after, fields)]), 8);
  const folder = proposalFolder(env, address.owner);
  const name = hashedRecordKey(recordId(address));
  const header = JSON.stringify({ slug: address.slug, at: env.now(), ...change, fields });
  const text = await formatRecordFile(env, address, after);
  writeAtomic(`${folder}/${name}.${id}${PROPOSAL_EXTENSION}`, `${header}\n${text}`, {
    durable: true,
  });
  listNames(folder, PROPOSAL_EXTENSION).filter((file) => file.startsWith(name))
    .map((file) => `${folder}/${file}`)
    .sort((a, b) => modifiedAt(statOf(b)) - modifiedAt(statOf(a)))
    .slice(MAX_PROPOSALS).forEach(removeFile);
  return id;
}

async function readProposal(owner: string, path: string): Promise<Proposal> {
  const { header, bytes } = splitVersion(Deno.readFileSync(path));
  const { slug, at, by, agent, author, action, reason, fields } = asFields(
    parseJson(decode(header)),
  );
  if (typeof slug !== "string" || typeof at !== "number") {
    throw new SyntaxError("its first line is damaged");
  }
  const address: RecordAddress = { owner, kind: "trap", slug };
  const record = await parseRecord(decode(bytes), address, at);
  return {
    id: path.slice(-PROPOSAL_EXTENSION.length - 8, -PROPOSAL_EXTENSION.length),
    address,
    at,
    by: firstText(by) ?? "agent",
    agent: firstText(agent),
    author: firstText(author),
    action: firstText(action) ?? "updated",
    reason: firstText(reason),
    edit: editOf(record, EDITABLE_FIELDS.filter((field) => asTexts(fields).includes(field))),
    path,
  };
}

/** The proposals for these owners' records, oldest first. */
export async function listProposals(env: Environment, owners: string[]): Promise<Proposal[]> {
  const proposals: Proposal[] = [];
  for (const owner of new Set(owners)) {
    for (const file of listNames(proposalFolder(env, owner), PROPOSAL_EXTENSION)) {
      const path = `${proposalFolder(env, owner)}/${file}`;
      try {
        proposals.push(await readProposal(owner, path));
      } catch (error) {
        // Another process has just accepted or rejected the proposal.
        if (error instanceof Deno.errors.NotFound) continue;
        throw new Failure("FAILED", `Cannot read "${path}": ${describeError(error)}; delete it`);
      }
    }
  }
  return proposals.sort((a, b) => a.at - b.at);
}
