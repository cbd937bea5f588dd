/** The `completions` command, which generates shell completions from the command definitions. */
import { Argument, type Command } from "commander";
import { HOSTS } from "../hosts/catalog.ts";
import { emit, examples, plainCommand, type Register } from "./front.ts";

/** What can be completed after one command. */
interface Entry {
  name: string;
  description: string;
  /** Its subcommands, argument choices and long flags. */
  words: string[];
  /** Each flag that has a fixed set of values, with those values. */
  values: [string, string[]][];
}

function entriesOf(program: Command): Entry[] {
  return program.commands.map((command) => {
    const options = [command, ...command.commands].flatMap(({ options }) => options).filter((
      { hidden },
    ) => !hidden);
    const words = [
      ...command.commands.map((inner) => inner.name()),
      ...command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []),
      ...options.flatMap(({ long }) => long ?? []),
    ];
    const values = options.flatMap(({ long = "", argChoices }): Entry["values"] => {
      const choices = long === "--host" ? HOSTS.map(({ id }) => id) : argChoices;
      return choices ? [[long, choices]] : [];
    });
    return {
      name: command.name(),
      description: command.description(),
      words: [...new Set(words)],
      values,
    };
  });
}

/** Returns the branches of a `case "$command $previous"`, in the syntax of both bash and zsh. */
function branches(entries: Entry[]): string {
  return [
    `    " "*) choices="${entries.map(({ name }) => name).join(" ")}" ;;`,
    ...entries.flatMap(({ name, words, values }) => [
      ...values.map(([flag, choices]) =>
        `    "${name} ${flag}") choices="${choices.join(" ")}" ;;`
      ),
      `    "${name} "*) choices="${words.join(" ")}" ;;`,
    ]),
  ].join("\n");
}

/** The function that generates the completion script, for each shell. */
const SHELLS: Record<string, (entries: Entry[]) => string> = {
  bash: (entries) =>
    `_carryover() {
  local choices="" command=""
  [ "$COMP_CWORD" -gt 1 ] && command=\${COMP_WORDS[1]}
  case "$command \${COMP_WORDS[COMP_CWORD-1]}" in
${branches(entries)}
  esac
  COMPREPLY=($(compgen -W "$choices" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _carryover carryover`,

  zsh: (entries) =>
    `#compdef carryover
_carryover() {
  local choices="" command=""
  (( CURRENT > 2 )) && command=$words[2]
  case "$command $words[CURRENT-1]" in
${branches(entries)}
  esac
  compadd -- \${=choices} || _files
}
if [ "$funcstack[1]" = _carryover ]; then _carryover "$@"; else compdef _carryover carryover; fi`,

  fish: (entries) =>
    entries.flatMap(({ name, description, words, values }) => {
      const within = `complete -c carryover -n '__fish_seen_subcommand_from ${name}'`;
      const listed = new Map(values);
      return [
        `complete -c carryover -n __fish_use_subcommand -f -a ${name} -d '${
          description.replaceAll("'", "\\'")
        }'`,
        ...words.map((word) =>
          !word.startsWith("--")
            ? `${within} -a ${word}`
            : `${within} -l ${word.slice(2)}${
              listed.has(word) ? ` -x -a '${listed.get(word)?.join(" ")}'` : ""
            }`
        ),
      ];
    }).join("\n"),

  powershell: (entries) =>
    `Register-ArgumentCompleter -Native -CommandName carryover -ScriptBlock {
  param($word, $ast, $position)
  $before = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $position } | ForEach-Object { "$_" })
  $choices = switch -Wildcard ("$($before[1]) $($before[-1])") {
${branches(entries).replace(/"(.*)"(\*?)\) choices="(.*)" ;;/g, "'$1$2' { '$3'; break }")}
  }
  "$choices" -split ' ' | Where-Object { $_ -and $_.StartsWith($word) }
}`,
};

export const registerCompletions: Register = (program, front) => {
  plainCommand(program, "completions", "print completions for a shell")
    .addArgument(new Argument("<shell>").choices(Object.keys(SHELLS)))
    .addHelpText("after", examples("completions fish > ~/.config/fish/completions/carryover.fish"))
    .action((shell: string) => {
      const script = SHELLS[shell]?.(entriesOf(program)) ?? "";
      emit(front, { shell, script }, () => script);
    });
};
