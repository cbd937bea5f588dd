/** Generates `docs/state.md` from the table of state files. */
import { STATE_FILES } from "../../src/home/state.ts";
import { count, fillTemplate } from "../../src/system/text.ts";
import { DAY } from "../../src/system/time.ts";
import { ROOT } from "../build/project.ts";

export function statePage(): string {
  const rows = Object.values(STATE_FILES).map(({ path, holds, disposable, lifetime, purged }) => {
    const retention = [
      disposable && "Safe to delete",
      lifetime && `Deleted after ${count(lifetime / DAY, "day")}`,
      purged && "Deleted when its session is purged",
    ];
    return `| \`${path}\` | ${holds} | ${retention.filter(Boolean).join(". ")} |`;
  });
  return fillTemplate(Deno.readTextFileSync(`${ROOT}/templates/state-page.md`), {
    rows: rows.join("\n"),
  });
}
