/** The `view` command, which writes an HTML page for browsing the memory. */
import {
  addProjectCommand,
  printResult,
  projectFromOptions,
  type RegisterCommands,
} from "./command_support.ts";

export const registerView: RegisterCommands = (program, cli) => {
  addProjectCommand(
    program,
    "view",
    "write a page for browsing this project's memory, and print its path",
  )
    .option("--all-projects", "write an overview that links to the page of every project")
    .action(async (options) => {
      const { writeOverview, writePage } = await import("../view/write.ts");
      const project = await projectFromOptions(cli, options, options.allProjects);
      const path = options.allProjects
        ? await writeOverview(cli.context, project)
        : await writePage(cli.context, project);
      printResult(cli, { path }, () => path);
    });
};
