/** What becomes of a launch whose program is a Windows executable. */
import { basename, resolve } from "node:path";
import * as vscode from "vscode";
import { NO_NATIVE_DEBUGGER, windowsErrors } from "../../errors/windows";
import { findWindowsProgram } from "../../host/windows/programKind";
import { DEBUG_TYPE } from "../../manifest/ids";
import { WINDOWS_COMMANDS } from "../../manifest/windows";
import { isLocalLaunch } from "../doctor/examination";
import { chooseLaunch, type Launch } from "../run/configurations";
import { runInTerminal } from "../run/runTerminal";
import { registerTrustedCommand, reportingFailure } from "../workbench";

const OPEN = "Open in Visual Studio";

function windowsProgramOf({ folder, config }: Launch): string | undefined {
  const { program, cwd } = config;
  if (process.platform !== "win32" || !isLocalLaunch(config) || typeof program !== "string") return undefined;
  return findWindowsProgram(
    program,
    resolve(folder?.uri.fsPath ?? "", typeof cwd === "string" ? cwd : ""),
    process.env,
  );
}

async function open(launch: Launch): Promise<void> {
  await (await import("./visualStudio")).openInVisualStudio(launch);
}

async function explainAndOffer(launch: Launch, program: string): Promise<void> {
  const message = `Lanewise cannot debug ${basename(program)}, which is a Windows program.`;
  const detail = `${NO_NATIVE_DEBUGGER}\n\nTo debug here, build it for Linux and add "wsl": true to the configuration.`;
  if (await vscode.window.showInformationMessage(message, { modal: true, detail }, OPEN)) await open(launch);
}

async function runWithoutDebugger(launch: Launch): Promise<void> {
  const [{ programEnvironment }, { describeEnding, ProcessRun }, { programCommand }] = await Promise.all([
    import("../../host/launchPlan"),
    import("../../host/processRun"),
    import("../../host/programRun"),
  ]);
  await runInTerminal(launch, `Running ${launch.config.name}`, async (plan, controls) => {
    const run = new ProcessRun(programCommand(plan), plan.cwd, programEnvironment(plan), controls);
    controls.print(`\nThe program ${describeEnding(await run.endedOrKilledBy(controls.cancel, controls.abandon))}.\n`);
  });
}

export function registerNativeProgram(): vscode.Disposable[] {
  return [
    registerTrustedCommand(WINDOWS_COMMANDS.openInVisualStudio, async () => {
      const launch = await chooseLaunch(OPEN);
      if (launch && !windowsProgramOf(launch)) throw windowsErrors.notNative(launch.config.name);
      if (launch) await open(launch);
    }),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      resolveDebugConfigurationWithSubstitutedVariables(folder, config) {
        // A configuration with a ticket is only being resolved, for another command.
        const isOursToRun = config.request === "launch" && !config.__ticket && vscode.workspace.isTrusted;
        const program =
          isOursToRun && !config.debuggerPath && !config.miDebuggerPath && windowsProgramOf({ folder, config });
        if (!program) return config;
        if (config.__opensVisualStudio) void reportingFailure(() => open({ folder, config }));
        else if (config.noDebug) void reportingFailure(() => runWithoutDebugger({ folder, config }));
        else void reportingFailure(() => explainAndOffer({ folder, config }, program));
        return undefined;
      },
    }),
  ];
}
