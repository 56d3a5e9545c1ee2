import type * as vscode from "vscode";
import { registerAttach } from "./attach";
import { BUILD_FEATURES } from "./build/features";
import { Connection } from "./connection";
import { registerDebugpy } from "./debugpy";
import { DOCTOR_FEATURES } from "./doctor/features";
import { FAULT_FEATURES } from "./faults/features";
import type { Feature } from "./feature";
import { registerFocusCommands } from "./focus/commands";
import { registerRunToThread } from "./focus/runToThread";
import { registerStaleFrame } from "./focus/staleFrame";
import { registerStatusBar } from "./focus/statusBar";
import { registerFindView } from "./grid/findView";
import { registerFirstStop } from "./grid/firstStop";
import { registerGpuView } from "./grid/gpuView";
import { registerLocationsView } from "./grid/locationsView";
import { registerThreadCounts } from "./grid/threadCounts";
import { registerLaunch } from "./launch";
import { LAUNCH_FEATURES } from "./launches/features";
import { registerMcp } from "./mcp";
import { registerNsight } from "./nsight";
import { registerLiteralLaunch } from "./run/configurations";
import { registerRestartedTerminal } from "./run/restartedTerminal";
import { registerRunTerminal } from "./run/runTerminal";
import { STORE_FEATURES } from "./stores/features";
import { registerArrayViewer } from "./values/arrayViewer";
import { registerLaneWatch } from "./values/laneWatch";
import { registerWarpSummaries } from "./values/warpSummaries";
import { WINDOWS_FEATURES } from "./windows/features";

const FEATURES: Feature[] = [
  registerAttach,
  registerDebugpy,
  registerStatusBar,
  registerFocusCommands,
  registerRunToThread,
  registerStaleFrame,
  registerLocationsView,
  registerThreadCounts,
  registerGpuView,
  registerFindView,
  registerFirstStop,
  registerLaneWatch,
  registerWarpSummaries,
  registerArrayViewer,
  registerLiteralLaunch,
  registerRunTerminal,
  registerRestartedTerminal,
  registerMcp,
  ...LAUNCH_FEATURES,
  ...STORE_FEATURES,
  ...FAULT_FEATURES,
  ...BUILD_FEATURES,
  ...WINDOWS_FEATURES,
  ...DOCTOR_FEATURES,
];

export function activate(context: vscode.ExtensionContext): void {
  const connection = new Connection();
  context.subscriptions.push(
    connection,
    // These complete a configuration, so they come before the features that read one.
    ...registerNsight(),
    ...registerLaunch(context),
    ...FEATURES.flatMap((register) => register(connection, context)),
  );
}
