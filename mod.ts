/**
 * carryover as a library: read a project's brief, save traps, file sessions, and publish memory
 * instructions to agent hosts.
 *
 * @module
 */
export { MemoryAdapter, type Trap } from "./src/library/adapter.ts";
export { deriveProject } from "./src/library/derive_project.ts";
export type { Variables } from "./src/library/variables.ts";
export {
  type PublishContext,
  type Publisher,
  publisherFor,
  PUBLISHERS,
  type PublishResult,
} from "./src/library/publishers.ts";
export type { ProjectSignals, ProjectSource } from "./src/import/choose_project.ts";
export { deriveTopic, type TopicSignals } from "./src/search/topics.ts";
export { Failure, type FailureCode } from "./src/system/errors.ts";
export { VERSION } from "./src/system/version.ts";
export type { Severity } from "./src/vault/records/record.ts";
