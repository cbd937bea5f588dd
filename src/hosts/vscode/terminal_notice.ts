/** What VS Code adds to a conversation, in its chats and in what it gives hooks. */

/** Whether a prompt is the editor's word of a terminal, with that terminal's output. */
export const isTerminalNotice = (prompt: string): boolean =>
  /^\s*\[Terminal [\w-]+ notification: /.test(prompt);
