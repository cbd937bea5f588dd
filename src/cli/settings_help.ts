/** The list of settings in `config --help`. */
import { Help } from "commander";
import { SETTING_KEYS, SETTING_RULES, type Settings } from "../home/config.ts";
import { HELP_WIDTH } from "./command_support.ts";

const MEANINGS: Record<keyof Settings, string> = {
  budget: "the largest size of a brief, in bytes",
  capture: "how much of each session is stored: full, metadata (no text) or off",
  captureErrors: "store a failed command's error line, and a new pull request's address",
  checkpoint: "how an agent is asked to save its work: nudge, block or off",
  checkpointEvery: "how many prompts may pass without a save before the agent is asked",
  recall: "add the records that match a prompt to that prompt",
  lessons: "learn from past sessions which commands work, and which repair an error",
  hostMemory: "bring in the notes that agents keep in their own memory",
  retainDays: "gc deletes sessions older than this many days; if unset, all are kept",
  mode: "where the memory is kept: local (here), remote (on a server) or hybrid (both)",
  url: "the server's address, for the modes remote and hybrid",
  syncSessions: "sync sessions as well as records; set it on each machine",
  hybridProjects: "in hybrid mode, send only these projects to the server",
  autoSync: "sync in the background while an agent runs",
  author: "your name on what you save and share; if unset, git's user.name",
  "guard.block": "more file patterns that the pre-commit guard refuses",
  "guard.allow": "file patterns that the pre-commit guard lets through",
  topics: "the topics that sessions are sorted into",
  ignore: "folders or patterns whose sessions are never captured",
};

export function settingsHelp(): string {
  const help = Object.assign(new Help(), { helpWidth: HELP_WIDTH });
  const keyWidth = Math.max(...SETTING_KEYS.map((key) => key.length));
  const lines = SETTING_KEYS.map((key) => {
    const defaultText = [SETTING_RULES[key].defaultValue ?? []].flat().join(", ");
    const description = MEANINGS[key] + (defaultText && ` (default: ${defaultText})`);
    return help.formatItem(key, keyWidth, description, help);
  });
  return `\nKeys:\n${lines.join("\n")}`;
}
