import { basename } from "node:path";
import * as vscode from "vscode";
import { VIEWS } from "../../manifest/ids";
import { formatDim, formatThread, fromLinear, toLinear, type Dim3 } from "../../protocol/coordinates";
import type { ThreadLocation, ThreadSpan } from "../../protocol/messages";
import type { Connection, GpuStop } from "../connection";
import { counted, describeCrowd, formatPlace, joinParts } from "../wording";
import { readLocations } from "./locations";
import { StopTree, type Row, type TreeContents } from "./stopTree";

function spanRow(parent: string, kernel: number, blockDim: Dim3, { block, first, last, count }: ThreadSpan): Row {
  const threadRow = (thread: Dim3): Row => {
    const label = formatThread({ block, thread });
    return { id: `${parent}/${label}`, label, target: { kernel, block, thread } };
  };
  if (count === 1) return threadRow(first);
  const label = `${formatThread({ block, thread: first })} to ${formatDim(last)}`;
  const threads = (): Row[] =>
    Array.from({ length: count }, (_, offset) => threadRow(fromLinear(toLinear(first, blockDim) + offset, blockDim)));
  return {
    id: `${parent}/${label}`,
    label,
    description: counted(count, "thread"),
    children: () => Promise.resolve(threads()),
  };
}

async function threadRows(stop: GpuStop, id: string, { kernel, path, line, threads }: ThreadLocation): Promise<Row[]> {
  const [{ spans }, { kernels }] = await Promise.all([
    stop.ask("cuda/threadsAt", { kernel, path, line }),
    stop.ask("cuda/kernels", {}),
  ]);
  const { blockDim } = kernels.find((each) => each.kernel === kernel) ?? stop.state.focus;
  const left = spans.reduce((sum, { count }) => sum - count, threads);
  const more = {
    id: `${id}/more`,
    label: `${counted(left, "more thread")}`,
    description: "Find a Thread reaches them",
  };
  return [...spans.map((span) => spanRow(id, kernel, blockDim, span)), ...(left > 0 ? [more] : [])];
}

function rowOf(stop: GpuStop, location: ThreadLocation, namesKernel: boolean): Row {
  const { kernel, kernelName, path, line, threads, waiting, representative } = location;
  const id = `${kernel}/${path}:${line}`;
  return {
    id,
    // A narrow side bar cuts the end of a row off.
    label: `${line ? `Line ${line}` : "No source"}: ${describeCrowd(location)}`,
    description: joinParts(path && basename(path), namesKernel && kernelName),
    tooltip: `${describeCrowd(location)} in ${kernelName}, ${formatPlace(location)}\nClick to focus ${formatThread(representative)}`,
    iconPath:
      waiting === threads
        ? new vscode.ThemeIcon("debug-pause", new vscode.ThemeColor("charts.yellow"))
        : new vscode.ThemeIcon("play", new vscode.ThemeColor("charts.green")),
    target: representative,
    focusesOnClick: true,
    children: () => threadRows(stop, id, location),
  };
}

async function read(stop: GpuStop): Promise<TreeContents> {
  const locations = await readLocations(stop);
  const severalKernels = new Set(locations.map(({ kernel }) => kernel)).size > 1;
  const resident = locations.reduce((sum, { threads }) => sum + threads, 0);
  return { rows: locations.map((each) => rowOf(stop, each, severalKernels)), description: counted(resident, "thread") };
}

export function registerLocationsView(connection: Connection): vscode.Disposable[] {
  return [new StopTree(VIEWS.locations, connection, read)];
}
