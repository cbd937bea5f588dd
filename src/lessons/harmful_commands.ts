/**
 * Detects commands that a lesson must never recommend, however often they got an agent past an
 * error.
 */
import { parseShellSteps } from "../text/commands/shell.ts";

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** Each pattern is matched against a single word, with quotes removed. */
const HARMFUL_WORDS = anyOf(
  // Gaining privileges, deleting, killing processes, using the network, and deploying.
  /^(?:.*\/)?(?:sudo|doas|su|runas|pkexec|eval|rm|rmdir|rimraf|del|remove-item|unlink|shred|dd|mkfs\S*)$/,
  /^(?:.*\/)?(?:chown|truncate|kill|pkill|killall|kill-port|fuser|taskkill|shutdown|reboot|dropdb)$/,
  /^(?:.*\/)?(?:curl|wget|iwr|irm|iex|invoke-\w+|nc|ssh|scp|rsync|crontab|setenforce|iptables|xattr)$/,
  /^(?:\S*[:-])?(?:reset|drop|destroy|delete|prune|purge|wipe|flush\w*|fresh|nuke|uninstall|remove)(?:[:-]\S+)?$/,
  /^(?:\S+:)?(?:publish|deploy|release|apply|down)(?::\S+)?$|\b(?:drop|truncate) (?:table|database)|delete from/,
  // Bypassing a safety check.
  /^--?(?:force|hard|insecure|unsafe|privileged|dangerously|allow-(?:dirty|root|unrelated|empty)|yolo|admin)/,
  /^--?(?:no-(?:verify|gpg-sign|check|sandbox|lint|frozen|audit|preserve|hooks|strict)|skip(?!LibCheck)|ignore-|disable)/,
  /^--?(?:break-system|legacy-peer|pass-?with-?no-?tests|update-?snap|snapshot-update|accept-data-loss)/,
  /^--?(?:trusted-host|auto-approve|exit-zero|cap-lints|overwrite|deselect|D\S*skip)/,
  /^(?:\w*SKIP\w*|HUSKY|LEFTHOOK\w*|\w*(?:INSECURE|UNSAFE|FORCE(?!_COLOR)|NO_?VERIFY|DISABLE)\w*)=/,
  /^(?:NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY|LD_PRELOAD|PIP_BREAK\w*|PRE_COMMIT_\w+)=/,
  /hookspath|ssl-?verify|strict-?ssl|gpgsign|safe\.directory|StrictHostKeyChecking|^[0-7]?77[67]$|^[ao]\+\w*w/,
);

/**
 * Each pattern is matched against a whole simple command, such as `git push -f` or `npm i -g x`.
 */
const HARMFUL_STEPS = anyOf(
  /\b(?:git|npm|pnpm|yarn|bun|cp|mv|ln|pip3?|cargo|gem|brew)\b.* -[a-z]*(?:f|D\b(?<=branch.*))/,
  /\bgit\b.* (?:clean|restore|checkout|stash|rebase|revert|config|filter-\w+|update-\w+|commit(?: .*)? (?:-[a-z]*n|--amend))/,
  /\bgit\b.* push .*[+:]|\b(?:jest|vitest|test)\b.* -u\b|\bchmod -R|(?:^| )(?:ba|z)?sh$| (?:-g|--global)\b/,
);

/** Returns whether a command forces, deletes, downloads, gains privileges or disables a check. */
export function isHarmful(command: string): boolean {
  // A pipe or a substitution can supply arguments that cannot be checked here.
  if (/[|`]|\$\(|[<>]\(/.test(command)) return true;
  return parseShellSteps(command.replaceAll("<path>", "path")).some(({ words, variables }) =>
    [...variables, ...words].some((word) => HARMFUL_WORDS.test(word)) ||
    // pnpm's -F selects a package, and does not mean force.
    HARMFUL_STEPS.test(words.filter((word) => word !== "-F").join(" "))
  );
}
