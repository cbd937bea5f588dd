/** The `completions` command, which generates shell completions from the command definitions. */
import { Argument, type Command } from "commander";
import { HOSTS } from "../hosts/catalog.ts";
import { addCommand, examplesHelp, printResult, type RegisterCommands } from "./command_support.ts";

/** What can be completed after one command. */
interface CommandCompletion {
  name: string;
  description: string;
  /** Its subcommands, argument choices and long flags. */
  words: string[];
  /** Each flag that has a fixed set of values, with those values. */
  flagValues: [string, string[]][];
}

function listCompletions(program: Command): CommandCompletion[] {
  return program.commands.map((command) => {
    const options = [command, ...command.commands].flatMap(({ options }) => options).filter((
      { hidden },
    ) => !hidden);
    const words = [
      ...command.commands.map((subcommand) => subcommand.name()),
      ...command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []),
      ...options.flatMap(({ long }) => long ?? []),
    ];
    const flagValues = options.flatMap(
      ({ long = "", argChoices }): CommandCompletion["flagValues"] => {
        const choices = long === "--host" ? HOSTS.map(({ id }) => id) : argChoices;
        return choices ? [[long, choices]] : [];
      },
    );
    return {
      name: command.name(),
      description: command.description(),
      words: [...new Set(words)],
      flagValues,
    };
  });
}

/** Returns the branches of a `case "$command $previous"`, in the syntax of both bash and zsh. */
function caseBranches(entries: CommandCompletion[]): string {
  return [
    `    " "*) choices="${entries.map(({ name }) => name).join(" ")}" ;;`,
    ...entries.flatMap(({ name, words, flagValues }) => [
      ...flagValues.map(([flag, choices]) =>
        `    "${name} ${flag}") choices="${choices.join(" ")}" ;;`
      ),
      `    "${name} "*) choices="${words.join(" ")}" ;;`,
    ]),
  ].join("\n");
}

/** The function that generates the completion script, for each shell. */
const SCRIPT_GENERATORS: Record<string, (entries: CommandCompletion[]) => string> = {
  bash: (entries) =>
    `_carryover() {
  local choices="" command=""
  [ "$COMP_CWORD" -gt 1 ] && command=\${COMP_WORDS[1]}
  case "$command \${COMP_WORDS[COMP_CWORD-1]}" in
${caseBranches(entries)}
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
${caseBranches(entries)}
  esac
  compadd -- \${=choices} || _files
}
if [ "$funcstack[1]" = _carryover ]; then _carryover "$@"; else compdef _carryover carryover; fi`,

  fish: (entries) =>
    entries.flatMap(({ name, description, words, flagValues }) => {
      const linePrefix = `complete -c carryover -n '__fish_seen_subcommand_from ${name}'`;
      const valuesByFlag = new Map(flagValues);
      return [
        `complete -c carryover -n __fish_use_subcommand -f -a ${name} -d '${
          description.replaceAll("'", "\\'")
        }'`,
        ...words.map((word) =>
          !word.startsWith("--")
            ? `${linePrefix} -a ${word}`
            : `${linePrefix} -l ${word.slice(2)}${
              valuesByFlag.has(word) ? ` -x -a '${valuesByFlag.get(word)?.join(" ")}'` : ""
            }`
        ),
      ];
    }).join("\n"),

  powershell: (entries) =>
    `Register-ArgumentCompleter -Native -CommandName carryover -ScriptBlock {
  param($word, $ast, $position)
  $before = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $position } | ForEach-Object { "$_" })
  $choices = switch -Wildcard ("$($before[1]) $($before[-1])") {
${caseBranches(entries).replace(/"(.*)"(\*?)\) choices="(.*)" ;;/g, "'$1$2' { '$3'; break }")}
  }
  "$choices" -split ' ' | Where-Object { $_ -and $_.StartsWith($word) }
}`,
};

export const registerCompletions: RegisterCommands = (program, cli) => {
  addCommand(program, "completions", "print a script that adds tab completion to your shell")
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(SCRIPT_GENERATORS)))
    .addHelpText(
      "after",
      examplesHelp("completions fish > ~/.config/fish/completions/carryover.fish"),
    )
    .action((shell: string) => {
      const script = SCRIPT_GENERATORS[shell]?.(listCompletions(program)) ?? "";
      printResult(cli, { shell, script }, () => script);
    });
};
