/** Recognises the commands that open a pull request, and finds its address in their output. */
import { type CommandLine, programOf } from "./commands.ts";

/** The most pull requests that one call is taken to open, for example in a loop or as a stack. */
const MAX_OPENED = 20;

/** Matches the program and verbs of a command that opens one pull request. */
const OPENS_ONE =
  /^(?:(?:gh pr|glab mr) (?:create|new)|hub pull-request|tea (?:pr|pulls?) c(?:reate)?|az repos pr create)(?: |$)/;
/** Matches Graphite's commands that open a pull request for each branch of a stack. */
const OPENS_STACK = /^gt (?:(?:stack|branch|downstack|upstack) )?(?:submit|ss?)(?: |$)/;

/**
 * Matches the web address of a pull request on GitHub, GitLab, Gitea, Bitbucket, Azure DevOps or
 * Graphite, and captures its number.
 */
const ADDRESS =
  /^https?:\/\/(?!api\.)[^/]+(?!\/api\/)(?:\/[\w.~%-]+){1,12}\/(?:pulls?|merge_requests|pull-requests|pullrequest|pr\/[\w.-]+\/[\w.-]+)\/(\d{1,9})$/;

/** Returns the number in a pull request's web address, or undefined for any other text. */
function numberInAddress(address: string): number | undefined {
  const number = ADDRESS.exec(address)?.[1];
  return number ? Number(number) : undefined;
}

/** What is needed to read the output of a call that opens pull requests. Contains no text. */
export interface PullRequestsExpected {
  /** The most that the call can open. */
  count: number;
  /** Set when a `git push` asks for the request, and so the remote prints the address. */
  byPush?: boolean;
}

/** Returns how many pull requests a shell line may open, or undefined if it opens none. */
export function pullRequestsExpected({ jobs }: CommandLine): PullRequestsExpected | undefined {
  let [count, byPush] = [0, false];
  for (const { key, start, step: { words, isNested } } of jobs) {
    if (words.includes("--dry-run")) continue;
    const command = [programOf(words[start]), ...words.slice(start + 1)].join(" ")
      .replace(/ (?:-R |--repo[ =])\S+/, "");
    const isPush = key === "git push" && command.includes("merge_request.create");
    const isApiCall = key.startsWith("gh api") && !/(?:-X|--method)[ =]?GET\b/.test(command) &&
      words.some((word) => /^\/?repos\/\S+\/pulls$/.test(word));
    byPush ||= isPush;
    if (OPENS_STACK.test(command)) count += MAX_OPENED;
    else if (isPush || isApiCall || OPENS_ONE.test(command)) {
      count += isNested ? MAX_OPENED : 1;
    }
  }
  return count > 0
    ? { count: Math.min(count, MAX_OPENED), byPush: byPush || undefined }
    : undefined;
}

/** Removes a user name, a password, a query and a fragment from an address. */
const withoutCredentials = (address: string): string =>
  address.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/, "");

/** Returns the address that a JSON description of a pull request gives as its own. */
function addressInJson(output: string): string | undefined {
  const values = (keys: string): string[] =>
    [...output.matchAll(new RegExp(`"(?:${keys})":\\s*"?([^"\\s,}]{1,500})`, "g"))]
      .map(([, value = ""]) => withoutCredentials(value.replaceAll("\\/", "/")));
  // Azure DevOps gives only the repository's address and the request's number.
  const [repository] = values("webUrl|remoteUrl").filter((address) => address.includes("/_git/"));
  const azure = `${repository}/pullrequest/${values("pullRequestId")[0]}`;
  return [...values("html_url|web_url|webUrl|url|href"), azure].find(numberInAddress);
}

/**
 * Returns the addresses of the pull requests that a call opened.
 *
 * The output may hold other pull requests' addresses too: a shell line runs several commands, a
 * tool repeats the description, and a refusal names the request that exists already. So an address
 * counts only at the end of a line that does not come from the remote, and not after "already
 * exists". If more are left than the call can have opened, the highest numbers are the new ones.
 *
 * For `gh pr edit 7 --body Superseded && git push && gh pr create --fill`, the result is
 * `…/pull/9`:
 *
 * ```
 * https://github.com/acme/shop/pull/7
 * remote: Create a pull request for 'csv' on GitHub by visiting:
 * remote:      https://github.com/acme/shop/pull/new/csv
 * https://github.com/acme/shop/pull/9
 * ```
 */
export function pullRequestsOpened(
  { count, byPush }: PullRequestsExpected,
  output: string,
): string[] {
  const refusal = /(?:already exists|create failed)(?::\s*http\S+|.*)/g;
  const room = count - (output.match(refusal)?.length ?? 0);
  // deno-lint-ignore no-control-regex
  const text = output.replace(refusal, "").replace(/\x1b\[[\d;]*m/g, "");
  const inJson = addressInJson(text);
  const printed = text.split("\n").filter((line) => byPush || !/^\s*remote:/.test(line))
    .flatMap((line) =>
      /(?:^|[\s=])(https?:\/\/[^\s#]+?)\.?(?: \(created\))?$/.exec(line.trim().slice(-600))?.[1] ??
        []
    ).map(withoutCredentials).filter(numberInAddress);
  return [...new Set(printed.length > 0 || !inJson ? printed : [inJson])]
    .sort((a, b) => (numberInAddress(b) ?? 0) - (numberInAddress(a) ?? 0))
    .slice(0, Math.max(0, room)).reverse();
}
