import * as vscode from "vscode";
import { editorErrors } from "../../errors/editor";
import { VIEWS } from "../../manifest/ids";
import type { LaunchInfo } from "../../protocol/launches";
import type { Connection, Stop } from "../connection";
import { StopTree, type Row, type TreeContents } from "../grid/stopTree";
import { askForText } from "../prompts";
import { counted, formatPlace, formatShape, joinParts } from "../wording";
import { registerCommand } from "../workbench";
import { rerun } from "./rerun";

const ICONS = { running: "arrow-right", finished: "check", queued: "ellipsis", failed: "error", unknown: "question" };

function rowOf({ launch, kernel, kernelLaunch, grid, block, stream, state, callSite = {} }: LaunchInfo): Row {
  const shape = kernelLaunch !== undefined && formatShape(grid, block);
  const { path, line = 1 } = callSite;
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  const caller = [callSite.function, path && formatPlace(callSite)].filter(Boolean).join(", ");
  const summary = `Launch ${launch}: ${kernel}, ${state}`;
  return {
    id: String(launch),
    label: `${launch}  ${kernel}`,
    description: joinParts(
      shape,
      stream !== "default" && `stream ${stream}`,
      path ? formatPlace(callSite) : callSite.function,
    ),
    tooltip: [
      summary,
      shape && `${shape}, launch ${kernelLaunch} of this kernel`,
      `Stream: ${stream}`,
      caller && `From ${caller}`,
    ]
      .filter(Boolean)
      .join("\n"),
    accessibilityInformation: { label: summary },
    iconPath: new vscode.ThemeIcon(ICONS[state]),
    contextValue: "launch",
    command: path
      ? { command: "vscode.open", title: "Open", arguments: [vscode.Uri.file(path), { selection }] }
      : undefined,
  };
}

/** Newest first. The host may be far ahead of the GPU, so what is only queued is folded away. */
async function read(stop: Stop): Promise<TreeContents> {
  const { launches, total, unavailable } = await stop.ask("cuda/launches", {});
  if (launches.length === 0) return { rows: [], message: unavailable ?? "No kernel has been launched yet." };
  const newest = launches.toReversed();
  const [queued, begun] = [
    newest.filter(({ state }) => state === "queued"),
    newest.filter(({ state }) => state !== "queued"),
  ];
  const waiting: Row = {
    ...{ id: "queued", label: "Queued", description: `up to launch ${queued[0]?.launch}` },
    children: () => Promise.resolve(queued.map(rowOf)),
  };
  return {
    rows: [...(queued.length > 0 ? [waiting] : []), ...begun.map(rowOf)],
    description: counted(total, "launch", "es"),
  };
}

export async function askForLaunch(title: string, value?: number): Promise<number | undefined> {
  const typed = await askForText({
    ...{ title, prompt: "The number of a kernel launch, counted from 1.", value: value?.toString() },
    validateInput: (text) => (/^\s*[1-9]\d{0,14}\s*$/.test(text) ? undefined : "Give a whole number from 1 on."),
  });
  return typed === undefined ? undefined : Number(typed);
}

export function registerLaunchesView(connection: Connection): vscode.Disposable[] {
  const restartAt = async (stopAtLaunch: number | undefined): Promise<void> => {
    if (!connection.session) throw editorErrors.notStopped();
    if (stopAtLaunch) await rerun(connection.session, { stopAtLaunch });
  };
  return [
    new StopTree(VIEWS.launches, connection, read, () => connection.stop),
    registerCommand<Row>("restartHere", (row) => restartAt(Number(row?.id))),
    registerCommand("restartAtLaunch", async () =>
      restartAt(await askForLaunch("Restart and Stop at a Launch", connection.stop?.state.focus?.launch)),
    ),
  ];
}
