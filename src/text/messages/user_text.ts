/** Extracts what the user wrote from a message to which a host or an editor has added text. */
import { withoutElements } from "../sanitise.ts";

/** The names of the elements that hosts inject. They are removed wherever they appear. */
const INJECTED_TAGS = "system[-_](?:reminder|instructions?|message|prompt|note|info)|timestamp|" +
  "(?:hook|additional|goal|codex_internal)_context|hook_prompt|current_datetime|user_settings_change|" +
  "file_content|folder_content|image_files|code_selection|user_shell_command|EnvironmentContext|" +
  "environment_(?:details|context)|user_instructions|additional_metadata|ide_\\w{1,30}|" +
  "[\\w:-]{0,20}user-prompt-submit-[a-z]+|[a-z]{1,20}[-_]notification|turn_aborted|" +
  "(?:teammate|agent|cross-session)-message|local-command-[a-z]+|bash-std(?:out|err)|skill|" +
  "attached_files|open_and_recently_viewed_files|session_context|user_info";

/** Matches whole messages that a host sends in the user's role. */
const HOST_MESSAGE = new RegExp(
  "^(?:Tool loaded\\.?$|\\[Request interrupted[^\\]]*\\]$|Continue from where you left off\\.$|" +
    "Warmup$|(?:Stop|\\w+Stop|Pre\\w+|Post\\w+) hook feedback:|Base directory for this skill:|" +
    "Caveat: The messages below|Unknown (?:skill|slash command): \\S+$|# AGENTS\\.md instructions(?: for |\\n)|" +
    "<(?:codex_delegation|heartbeat)>|" +
    "System: Please continue\\.$|Warning: (?:apply_patch was requested|The maximum number of unified)|" +
    "(?:Operation|\\w+ operation) (?:stopped|blocked) by hook:|Another Claude session sent a message|The user (?:just )?opened the file )",
);

/** Matches text that a host appends to a message, from its first words to the end. */
const APPENDED_TEXT =
  /\n\s*(?:If you need specific details from before exiting plan mode|Full transcript available at:|Read the output file to retrieve the result)[^]*$|^(?:Full transcript available at:|Read the output file to retrieve the result)[^]*$/;

/** Matches the contents of mentioned files, which some hosts append to the prompt. */
const ATTACHED_FILES = /^(?:--- Content from referenced files ---|<context name=")[^]*$/m;

/** Matches an editor's headed lists of tabs and attachments, up to the heading "My request:". */
const EDITOR_PREAMBLE =
  /^##? (?:Code review guidelines|Context from my IDE|Files (?:mentioned|pasted) by|In app browser|Selected text|Review findings|Diff comments|Browser comments|Applications mentioned by|Response annotations)[^]*?\n#{1,2} My request(?: for \w+)?:\s*/;

/**
 * Removes leading elements that are not in `INJECTED_TAGS` but look injected, because their name
 * ends in a word such as "context" or "reminder": `<workspace_context>`.
 */
function withoutLeadingElements(text: string): string {
  for (let removedCount = 0; removedCount < 10; removedCount++) {
    const name =
      /^<([a-z]+(?:[-_][a-z]+)*[-_](?:context|info|instructions?|notice|reminder|metadata|state|files?))[ >]/i
        .exec(text)?.[1];
    const end = name ? text.indexOf(`</${name}>`) : -1;
    if (!name || end < 0) break;
    text = text.slice(end + name.length + 3).trimStart();
  }
  return text;
}

/**
 * Returns the part of a message that the user wrote, which may be empty. `wrapper` is the name of a
 * tag that the host puts around the prompt.
 */
export function userWrittenText(text: string, wrapper?: string): string {
  const inner = wrapper &&
    new RegExp(`<${wrapper}(?: [^>]{0,200})?>([^]*)</${wrapper}>`).exec(text)?.[1];
  const words = withoutLeadingElements(withoutElements(inner ?? text, INJECTED_TAGS).trim())
    .replace(EDITOR_PREAMBLE, "").replace(APPENDED_TEXT, "").replace(ATTACHED_FILES, "").trimEnd();
  return HOST_MESSAGE.test(words) ? "" : words;
}

/** Whether a host's scheduler sent the prompt. */
export function isScheduledPrompt(text: string): boolean {
  return /^\s*(?:<scheduled[-_]task[ >]|Automation: .{1,200}\nAutomation ID: |\[cron:[\w-]+ )/.test(
    text,
  );
}
