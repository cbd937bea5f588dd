/** A person's own words, out of a message that a host or an editor has added to. */
import { withoutElements } from "../sanitise.ts";

/** Elements that are no part of the request, wherever they stand. */
const ADDED = "system[-_](?:reminder|instructions?|message|prompt|note|info)|timestamp|" +
  "(?:hook|additional|goal|codex_internal)_context|hook_prompt|current_datetime|user_settings_change|" +
  "file_content|folder_content|image_files|code_selection|user_shell_command|EnvironmentContext|" +
  "environment_(?:details|context)|user_instructions|additional_metadata|ide_\\w{1,30}|" +
  "[\\w:-]{0,20}user-prompt-submit-[a-z]+|[a-z]{1,20}[-_]notification|turn_aborted|" +
  "(?:teammate|agent|cross-session)-message|local-command-[a-z]+|bash-std(?:out|err)|skill|" +
  "attached_files|open_and_recently_viewed_files|session_context|user_info";

/** Whole messages that a host sends in the person's name. */
const NOTICE = new RegExp(
  "^(?:Tool loaded\\.?$|\\[Request interrupted[^\\]]*\\]$|Continue from where you left off\\.$|" +
    "Warmup$|(?:Stop|\\w+Stop|Pre\\w+|Post\\w+) hook feedback:|Base directory for this skill:|" +
    "Caveat: The messages below|Unknown (?:skill|slash command): \\S+$|# AGENTS\\.md instructions(?: for |\\n)|" +
    "<(?:codex_delegation|heartbeat)>|" +
    "System: Please continue\\.$|Warning: (?:apply_patch was requested|The maximum number of unified)|" +
    "(?:Operation|\\w+ operation) (?:stopped|blocked) by hook:|Another Claude session sent a message|The user (?:just )?opened the file )",
);

/** What a host appends, from its first words to the end. */
const APPENDIX =
  /\n\s*(?:If you need specific details from before exiting plan mode|Full transcript available at:|Read the output file to retrieve the result)[^]*$|^(?:Full transcript available at:|Read the output file to retrieve the result)[^]*$/;

/** The files that a prompt mentions, which some hosts add to it whole. */
const ATTACHED = /^(?:--- Content from referenced files ---|<context name=")[^]*$/m;

/** An editor lists its tabs and attachments under headings, and the request under the last. */
const UNDER_HEADING =
  /^##? (?:Code review guidelines|Context from my IDE|Files (?:mentioned|pasted) by|In app browser|Selected text|Review findings|Diff comments|Browser comments|Applications mentioned by|Response annotations)[^]*?\n#{1,2} My request(?: for \w+)?:\s*/;

/** Elements of a kind not listed above, known by their place: a compound name, before the request. */
function withoutLeadingElements(text: string): string {
  for (let turns = 0; turns < 10; turns++) {
    const name =
      /^<([a-z]+(?:[-_][a-z]+)*[-_](?:context|info|instructions?|notice|reminder|metadata|state|files?))[ >]/i
        .exec(text)?.[1];
    const end = name ? text.indexOf(`</${name}>`) : -1;
    if (!name || end < 0) break;
    text = text.slice(end + name.length + 3).trimStart();
  }
  return text;
}

/** Empty if none of it is the person's. `wrapper` is a tag that the host puts around a prompt. */
export function ownWords(text: string, wrapper?: string): string {
  const inner = wrapper &&
    new RegExp(`<${wrapper}(?: [^>]{0,200})?>([^]*)</${wrapper}>`).exec(text)?.[1];
  const words = withoutLeadingElements(withoutElements(inner ?? text, ADDED).trim())
    .replace(UNDER_HEADING, "").replace(APPENDIX, "").replace(ATTACHED, "").trimEnd();
  return NOTICE.test(words) ? "" : words;
}

/** Whether a prompt is one that a host's scheduler sent. */
export function isScheduledPrompt(text: string): boolean {
  return /^\s*(?:<scheduled[-_]task[ >]|Automation: .{1,200}\nAutomation ID: |\[cron:[\w-]+ )/.test(
    text,
  );
}
