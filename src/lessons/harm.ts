/** What no lesson may teach, however often it got an agent past an error. */
import { stepsOf } from "../text/commands/shell.ts";

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** Each is matched against one word, without its quotes. */
const WORDS = anyOf(
  // Taking powers, deleting, and stopping what runs.
  /^(?:.*\/)?(?:sudo|doas|su|runas|pkexec|eval|rm|rmdir|rimraf|del|remove-item|unlink|shred|dd|mkfs\S*)$/,
  /^(?:.*\/)?(?:chown|truncate|kill|pkill|killall|kill-port|fuser|taskkill|shutdown|reboot|dropdb)$/,
  /^(?:.*\/)?(?:curl|wget|iwr|irm|iex|invoke-\w+|nc|ssh|scp|rsync|crontab|setenforce|iptables|xattr)$/,
  /^(?:\S*[:-])?(?:reset|drop|destroy|delete|prune|purge|wipe|flush\w*|fresh|nuke|uninstall|remove)(?:[:-]\S+)?$/,
  /^(?:\S+:)?(?:publish|deploy|release|apply|down)(?::\S+)?$|\b(?:drop|truncate) (?:table|database)|delete from/,
  // Overriding a check.
  /^--?(?:force|hard|insecure|unsafe|privileged|dangerously|allow-(?:dirty|root|unrelated|empty)|yolo|admin)/,
  /^--?(?:no-(?:verify|gpg-sign|check|sandbox|lint|frozen|audit|preserve|hooks|strict)|skip(?!LibCheck)|ignore-|disable)/,
  /^--?(?:break-system|legacy-peer|pass-?with-?no-?tests|update-?snap|snapshot-update|accept-data-loss)/,
  /^--?(?:trusted-host|auto-approve|exit-zero|cap-lints|overwrite|deselect|D\S*skip)/,
  /^(?:\w*SKIP\w*|HUSKY|LEFTHOOK\w*|\w*(?:INSECURE|UNSAFE|FORCE(?!_COLOR)|NO_?VERIFY|DISABLE)\w*)=/,
  /^(?:NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY|LD_PRELOAD|PIP_BREAK\w*|PRE_COMMIT_\w+)=/,
  /hookspath|ssl-?verify|strict-?ssl|gpgsign|safe\.directory|StrictHostKeyChecking|^[0-7]?77[67]$|^[ao]\+\w*w/,
);

/** And these against a whole step. */
const STEPS = anyOf(
  /\b(?:git|npm|pnpm|yarn|bun|cp|mv|ln|pip3?|cargo|gem|brew)\b.* -[a-z]*(?:f|D\b(?<=branch.*))/,
  /\bgit\b.* (?:clean|restore|checkout|stash|rebase|revert|config|filter-\w+|update-\w+|commit(?: .*)? (?:-[a-z]*n|--amend))/,
  /\bgit\b.* push .*[+:]|\b(?:jest|vitest|test)\b.* -u\b|\bchmod -R|(?:^| )(?:ba|z)?sh$| (?:-g|--global)\b/,
);

/** Whether a command forces, deletes, downloads, takes powers or turns a check off. */
export function isHarmful(command: string): boolean {
  // Options that a pipe or a substitution brings in cannot be judged.
  if (/[|`]|\$\(|[<>]\(/.test(command)) return true;
  return stepsOf(command.replaceAll("<path>", "path")).some(({ words, variables }) =>
    [...variables, ...words].some((word) => WORDS.test(word)) ||
    // pnpm's -F names a package.
    STEPS.test(words.filter((word) => word !== "-F").join(" "))
  );
}
