/** Removes Markdown's bold markers from text that is shown as one plain line. */

/** A pair of markers at word boundaries. Stars that follow a slash belong to a glob. */
const BOLD = /(?<![\w/*])\*\*(?=\S)((?:`[^`\n]+`|[^*`\n])+)(?<![\s/])\*\*(?![\w/*])/g;

/** Keeps stars that are not markers, such as those in `src/**`, `**kwargs` and `2**8`. */
export const withoutBoldMarkers = (text: string): string => text.replace(BOLD, "$1");
