import * as vscode from "vscode";
import { DEBUG_TYPE } from "../../manifest/ids";
import { CAPTURED_EVENT, type CaptureRequest } from "../../protocol/launches";
import { ask, type Connection } from "../connection";
import { chosenLine, type ClickedLine } from "../focus/runToThread";
import { pickUnlessOne } from "../prompts";
import { chooseLaunch } from "../run/configurations";
import { chosenExpression } from "../values/chosenExpression";
import { formatPlace } from "../wording";
import { registerCommand, reportingFailure } from "../workbench";
import { showCapture } from "./captureViewer";
import { askForLaunch } from "./launchesView";
import { rerun } from "./rerun";

const TITLE = "Capture the Whole Grid";

interface Way extends vscode.QuickPickItem {
  run(): Promise<unknown>;
}

/** The launch under way cannot be captured, since some of its blocks have finished. */
export function waysToCapture(connection: Connection, request: CaptureRequest): Way[] {
  const { session, stop } = connection;
  const current = stop?.state.focus?.launch;
  const inNewRun = async (launch: number | undefined): Promise<void> => {
    const from = launch && (session ?? (await chooseLaunch("Capture in")));
    if (from) await rerun(from, { capture: { ...request, launch } });
  };
  return [
    current && {
      label: `Launch ${current}, which is stopped now`,
      description: "restarts the program",
      run: () => inNewRun(current),
    },
    stop?.state.live && {
      label: "The next launch",
      description: "continues",
      run: () => ask(stop.session, "cuda/capture", request),
    },
    {
      label: "Another launch…",
      description: "in a new run",
      run: async () => inNewRun(await askForLaunch(TITLE, current ?? 1)),
    },
  ].flatMap((way) => way || []);
}

export function registerCapture(connection: Connection, context: vscode.ExtensionContext): vscode.Disposable[] {
  return [
    vscode.debug.onDidReceiveDebugSessionCustomEvent(({ session, event }) => {
      if (session.type === DEBUG_TYPE && event === CAPTURED_EVENT)
        void reportingFailure(() => showCapture(session, context));
    }),
    registerCommand<ClickedLine>("captureGrid", async (clicked) => {
      const place = chosenLine(clicked);
      const expression = await chosenExpression(`${TITLE}, just before ${formatPlace(place)}`);
      const way = expression && (await pickUnlessOne(waysToCapture(connection, { ...place, expression }), TITLE));
      if (way) await way.run();
    }),
  ];
}
