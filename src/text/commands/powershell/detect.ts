/** Decides whether a line is PowerShell, from its hint and from syntax that only one shell has. */
import type { ShellHint } from "../shell_hint.ts";

/**
 * Matches the parts of a line that may hold any text: a quoted Windows folder whose last backslash
 * would escape the quote in bash, a here-string, a here-document, a block comment, an escaped
 * character, a string and a comment.
 */
const FREE_TEXT =
  /"(?:[a-z]:|\.\.?)(?=\\)[^"\n]*\\"(?![^\s;)])|@(['"])\r?\n[^]*?(?:\n\1@|$)|(?:"\$\(cat )?<<[^]*|<#[^]*?(?:#>|$)|\\[\n"';|&(]|'[^']*'|"(?:[^"\\]|\\[^])*"|(?<!\S)#.*/gi;

const POWERSHELL_SYNTAX =
  /(?:^|[;\n]) *(?:&[ "'$(.{]|\$(?:env:)?\w+ *=|try *\{|foreach *\(|if *\(\$[^\n{]{1,80}\{)|(?:^|[;\n|({]|&&) *(?:(?:Get|Set|New|Remove|Copy|Move|Push|Pop|Start|Stop|Invoke|Write|Out|Select|Where|ForEach|Test)-[A-Z][A-Za-z]+(?![^\s;|)])|(?:cd |\. )?(?:\.\.?|[A-Za-z]:)\\[\w.]|[\w-]+\\[\w\\.-]+\.(?:ps1|exe|cmd|bat)\b)|&& +& | \.\.?\\[\w.][\w.]|\biex ''|> *\$null\b|‹powershell›/;

/** Matches part of each form of `POWERSHELL_SYNTAX`, and spares most bash lines the other patterns. */
const MAY_BE_POWERSHELL =
  /(?:^|[;\n]|& )\s*&|\$[\w:]+\s*=|\$null|iex|(?:try|if|foreach)\s*[({]|[a-z]-[A-Z]|[\w.:]\\[\w."]|@['"]|<#/;

const POSIX_SYNTAX =
  /(?:^|[;\n|(]|&&) *(?:\w+=|'' (?:[a-z]|-l?c )|(?:export|source|unset|then|fi|done|esac|\[\[?)(?![^\s;]))|<[<(]|\/dev\/null|\$\{\w+[#%/]|\$''| \\[\n;(]|\\["']|[ =]`[a-z]+ [^`\n]*`|‹posix›/;

/** Replaces free text with a mark for the shell that its quoting shows, or with an empty string. */
function markOf(text: string): string {
  if (/^(?:@|<#|"[^"]*[^\\]\\"$)/.test(text)) return "‹powershell›";
  if (/^(?:<<|"\$\(cat <<|"[^]*\\"[^])/.test(text)) return "‹posix›";
  return text[0] === "\\" ? text : text[0] === "#" ? "" : "''";
}

/**
 * A stated shell is believed. Otherwise the line is taken to be for the usual shell of its system,
 * unless the line has syntax of the other shell and none of the usual shell.
 *
 * For example, `& pnpm test` is PowerShell on Linux too, where bash would refuse the line, and
 * `CI=1 pnpm test` is for a POSIX shell on Windows too.
 */
export function isPowerShell(line: string, hint: ShellHint | undefined): boolean {
  if (hint === "powershell" || hint === "posix") return hint === "powershell";
  if (!hint && !MAY_BE_POWERSHELL.test(line)) return false;
  const code = line.replace(FREE_TEXT, markOf).replace(/[ \t]+/g, " ");
  const hasOpenQuoteInBash = /(?<!\\)"/.test(code);
  return hint === "windows"
    ? !POSIX_SYNTAX.test(code) || hasOpenQuoteInBash || POWERSHELL_SYNTAX.test(code)
    : POWERSHELL_SYNTAX.test(code) && !POSIX_SYNTAX.test(code);
}
