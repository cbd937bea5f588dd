/** The operation table. */
import { brief } from "./brief.ts";
import { forget } from "./forget.ts";
import { gc } from "./gc.ts";
import { get } from "./get.ts";
import { handoff } from "./handoff.ts";
import { installSkills } from "./install_skills.ts";
import { list } from "./list.ts";
import { log } from "./log.ts";
import type { Operation } from "./operation.ts";
import { promote } from "./promote.ts";
import { remember } from "./remember.ts";
import { search } from "./search.ts";
import { sessions } from "./sessions.ts";
import { status } from "./status.ts";

/** The operations that are MCP tools. A function, because one of them lists them all. */
export function toolList(): Operation[] {
  return [brief, search, get, remember, log, forget, handoff, promote, gc, status, installSkills];
}

/** The operations that a server runs for another machine's carryover. */
export function servedOperations(): Operation[] {
  return [...toolList(), list, sessions].filter(({ local }) => !local);
}
