const KB = 1024;
const MB = KB * KB;

/**
 * Every size limit. Limits with KB or MB are in bytes, and the others are counts.
 * `docs/security.md` lists them.
 */
export const LIMITS = {
  recordBody: 256 * KB,
  recordFile: 512 * KB,
  titleCharacters: 300,
  authorCharacters: 100,
  reasonCharacters: 1000,
  listItems: 64,
  idsAtOnce: 10_000,
  globWildcards: 8,
  queryCharacters: 4096,
  stdin: 16 * MB,
  nesting: 100,
  transcriptLine: 16 * MB,
  transcriptDocument: 64 * MB,
  documentItems: 200_000,
  decompressed: 1024 * MB,
  hostMemoryFile: 4 * MB,
  hostFacts: 5000,
  message: 32 * KB,
  wholeConversation: 200 * KB,
  configFile: 64 * MB,
  httpBody: 16 * MB,
  syncedFile: 256 * MB,
  encryptedBundle: 512 * MB,
} as const;
