/** The terminal, progress and cancelling of a program that runs without the debugger. */
import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import * as vscode from "vscode";
import { sanitizerErrors } from "../../errors/sanitizer";
import type { LaunchPlan } from "../../host/launchPlan";
import type { RunControls } from "../../host/programRun";
import { withoutLinks } from "../../protocol/plainText";
import { abortedBy } from "../prompts";
import { requireTrust } from "../workbench";
import { requireLocal, type Launch } from "./configurations";
import { LineInput } from "./lineInput";

/** What stands between the editor's terminal and the program. */
interface Device {
  output: Readable;
  write(typed: Buffer): void;
  resize?(columns: number, rows: number): void;
  close(): void;
}

type Job<Result> = (plan: LaunchPlan, controls: RunControls, tell: (progress: string) => void) => Promise<Result>;

const CTRL_C = "\x03";

let running: { title: string; abandon: AbortController } | undefined;
let lastTerminal: vscode.Terminal | undefined;

/** Resolves once the terminal is open, because VS Code drops what is written before that. */
function openTerminal(name: string, pty: Device, cancel: AbortController): Promise<(text: string) => void> {
  const written = new vscode.EventEmitter<string>();
  const decoder = new StringDecoder();
  pty.output.on("data", (chunk: Buffer) => written.fire(decoder.write(chunk)));
  return new Promise((resolve, reject) => {
    const resize = (size?: vscode.TerminalDimensions): void => size && pty.resize?.(size.columns, size.rows);
    cancel.signal.addEventListener("abort", () => reject(cancel.signal.reason as Error));
    lastTerminal?.dispose();
    lastTerminal = vscode.window.createTerminal({
      name,
      iconPath: new vscode.ThemeIcon("bug"),
      pty: {
        onDidWrite: written.event,
        open(size?: vscode.TerminalDimensions) {
          resize(size);
          resolve((text) => written.fire(text.replace(/\r?\n/g, "\r\n")));
        },
        setDimensions: resize,
        handleInput: (text: string) => (text === CTRL_C ? cancel.abort() : pty.write(Buffer.from(text))),
        close: () => cancel.abort(),
      },
    });
    lastTerminal.show(true);
  });
}

/** Runs one job at a time. Undefined when cancelling left no result. */
export async function runInTerminal<Result>(
  launch: Launch,
  title: string,
  job: Job<Result>,
): Promise<Result | undefined> {
  requireTrust();
  requireLocal(launch);
  if (running) throw sanitizerErrors.busy(`The terminal "${running.title}"`);
  const abandon = new AbortController();
  running = { title, abandon };
  const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const cancel = abortedBy(token);
    let pty: Device | undefined;
    try {
      const [{ parseLaunchConfig }, { planLaunch }, { Pty }] = await Promise.all([
        import("../../input/launch"),
        import("../../host/launchPlan"),
        import("../../host/pty"),
      ]);
      const plan = planLaunch(parseLaunchConfig(launch.config).config);
      if (plan.pipe) throw sanitizerErrors.notLocal(launch.config.name);
      cancel.signal.throwIfAborted();
      const device = (pty = process.platform === "win32" ? new LineInput() : new Pty());
      const streams = device instanceof LineInput ? { input: device.lines } : { terminal: device.path };
      const print = await openTerminal(title, pty, cancel);
      const controls = { ...streams, print, cancel: cancel.signal, abandon: abandon.signal };
      return await job(plan, controls, (message) => progress.report({ message }));
    } catch (error) {
      if (cancel.signal.aborted) return undefined;
      throw error;
    } finally {
      pty?.close();
      running = undefined;
    }
  });
}

export function registerRunTerminal(): vscode.Disposable[] {
  return [new vscode.Disposable(() => running?.abandon.abort())];
}
