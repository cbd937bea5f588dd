/*
 * A Windows program that runs COMMAND with its own arguments appended. The tests build it as
 * carryover.exe, which starts the bundle on Deno, and as powershell.exe, which starts PowerShell 7.
 * If the variable CARRYOVER_TEST_STARTS names a file, each start adds its command line to that file.
 */
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

static void log_start(const wchar_t *command_line) {
  static char text[4 * 32768];
  const wchar_t *path = _wgetenv(L"CARRYOVER_TEST_STARTS");
  FILE *log = path ? _wfopen(path, L"ab") : NULL;
  if (!log) return;
  WideCharToMultiByte(CP_UTF8, 0, command_line, -1, text, sizeof text, NULL, NULL);
  fprintf(log, "%s\n", text);
  fclose(log);
}

int wmain(void) {
  static wchar_t own_path[32768], command_line[2 * 32768] = L"" COMMAND;
  const wchar_t *arguments = GetCommandLineW();
  for (int is_quoted = 0; *arguments && (is_quoted || *arguments != L' '); arguments++) {
    is_quoted ^= *arguments == L'"';
  }
  wcscat(command_line, arguments);
  log_start(command_line);

#ifdef DENO_DIR
  GetModuleFileNameW(NULL, own_path, 32768);
  SetEnvironmentVariableW(L"CARRYOVER_LAUNCHER", own_path);
  SetEnvironmentVariableW(L"DENO_DIR", L"" DENO_DIR);
  SetEnvironmentVariableW(L"DENO_NO_UPDATE_CHECK", L"1");
  SetEnvironmentVariableW(L"DENO_NO_PACKAGE_JSON", L"1");
#endif

  STARTUPINFOW startup = {
      .cb = sizeof startup,
      .dwFlags = STARTF_USESTDHANDLES,
      .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
      .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
      .hStdError = GetStdHandle(STD_ERROR_HANDLE),
  };
  PROCESS_INFORMATION child;
  DWORD exit_code = 127;
  if (CreateProcessW(NULL, command_line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &exit_code);
  }
  return exit_code;
}
