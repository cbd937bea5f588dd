/**
 * Finds Hermes Agent's profile of the user. Its other file, `MEMORY.md`, mixes the notes of all
 * projects without saying which is which.
 */
import type { Environment } from "../../system/environment.ts";
import { fileIfRegular, storesAt } from "../shared/memory/files.ts";
import type { MemoryFiles, MemoryStore } from "../shared/memory/store.ts";
import { hermesHome } from "./hooks.ts";

export const hermesStores = (env: Environment): MemoryStore[] =>
  storesAt("machine", [`${hermesHome(env)}/memories/USER.md`]);

export const hermesMemoryFiles: MemoryFiles = {
  storesOf: hermesStores,
  filesIn: ({ path }) => fileIfRegular(path),
};
