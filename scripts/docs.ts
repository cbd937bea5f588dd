/**
 * `deno task docs`: writes the manual pages and plugin files that are generated from the source.
 */
import { dirname } from "pathe";
import { ROOT } from "./build/project.ts";
import { hostsPage } from "./docs/hosts_page.ts";
import { marketplaceFiles } from "./docs/marketplace.ts";
import { statePage } from "./docs/state_page.ts";

/** Maps each generated file's path to the function that returns its text. */
export const GENERATED_FILES: Record<string, () => string> = {
  "docs/hosts.md": hostsPage,
  "docs/state.md": statePage,
  ...Object.fromEntries(marketplaceFiles().map(([path, text]) => [path, () => text])),
};

if (import.meta.main) {
  for (const [path, page] of Object.entries(GENERATED_FILES)) {
    Deno.mkdirSync(dirname(`${ROOT}/${path}`), { recursive: true });
    Deno.writeTextFileSync(`${ROOT}/${path}`, page());
  }
}
