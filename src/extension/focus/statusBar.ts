import * as vscode from "vscode";
import { commandId } from "../../manifest/commands";
import { formatDim, formatRange, formatThread } from "../../protocol/coordinates";
import type { Focus } from "../../protocol/messages";
import type { Connection } from "../connection";

function tooltipOf(focus: Focus): string {
  return [
    `${focus.kernelName} (kernel ${focus.kernel})${focus.launch ? `, launch ${focus.launch}` : ""}`,
    ...(focus.cluster ? [`cluster ${formatDim(focus.cluster)}`] : []),
    `block ${formatDim(focus.block)} of ${formatRange(focus.gridDim)}`,
    `thread ${formatDim(focus.thread)} of ${formatRange(focus.blockDim)}`,
    `device ${focus.device}, SM ${focus.sm}, warp slot ${focus.warp}, lane ${focus.lane}`,
    "Click to change the focus",
  ].join("\n");
}

/** The picker, the GPU view's filter and Find all take this text. */
function placeOf(focus: Focus, namesKernel: boolean): string {
  const name = focus.kernelName.replace(/[<(].*/, "").replace(/.*::/, "");
  const kernel = namesKernel && `${name} kernel ${focus.kernel}`;
  return [kernel, focus.launch && `launch ${focus.launch}`, formatThread(focus), `lane ${focus.lane}`]
    .filter(Boolean)
    .join(" ");
}

export function registerStatusBar(connection: Connection): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("focus", vscode.StatusBarAlignment.Left, 10);
  item.name = "CUDA Focus";
  const update = (): void => {
    if (!connection.knowsCuda) return item.hide();
    const { focus, kernels = 1 } = connection.stop?.state ?? {};
    const text = focus ? placeOf(focus, kernels > 1) : connection.stop ? "No kernel" : "Running";
    item.text = `$(chip) ${text}`;
    item.tooltip = focus ? tooltipOf(focus) : connection.absence;
    item.accessibilityInformation = { label: `CUDA focus: ${text}` };
    item.command = focus && commandId("changeFocus");
    item.show();
  };
  return [item, connection.onDidChange(update)];
}
