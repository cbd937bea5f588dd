/** Recognises the terminal notices that VS Code sends as prompts, in chats and in hook payloads. */

/** Whether a prompt is VS Code's notification about a terminal, and not the user's text. */
export const isTerminalNotice = (prompt: string): boolean =>
  /^\s*\[Terminal [\w-]+ notification: /.test(prompt);
