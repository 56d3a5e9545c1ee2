import * as vscode from "vscode";
import { parsePlace, type PlaceText, type Range } from "../../input/place";
import { VIEWS, WHEN } from "../../manifest/ids";
import { warpIndex, type GpuThread } from "../../protocol/coordinates";
import type { Connection, GpuStop } from "../connection";
import { askForText } from "../prompts";
import { registerCommand, setContext, validatorOf } from "../workbench";
import { GpuRows } from "./gpuRows";
import { StopTree, type TreeContents } from "./stopTree";

const only = (...index: number[]): Range[] => index.map((each) => [each, each]);

/** The rows know no launch, grid or SM, so the first thread that fits says which kernel and warp those mean. */
async function inTermsOfRows(
  stop: GpuStop,
  place: PlaceText,
  { kernel, block, thread }: GpuThread,
): Promise<PlaceText> {
  const { launch, grid, sm, warp } = place.ranges;
  const ranges = { ...place.ranges, ...((launch ?? grid ?? sm) && { kernel: only(kernel) }) };
  if (!sm) return { ...place, ranges };
  const { blockDim = [1, 1, 1] } =
    (await stop.ask("cuda/kernels", {})).kernels.find((each) => each.kernel === kernel) ?? {};
  return {
    ...place,
    ranges: { ...ranges, block: only(...block), warp: warp ? only(warpIndex(thread, { blockDim })) : [] },
  };
}

async function read(stop: GpuStop, filter: string): Promise<TreeContents> {
  const place = parsePlace(filter);
  if (!filter) return { rows: await new GpuRows(stop, place).devices() };
  // A lone "divergent" would be taken for a variable.
  const predicate = place.ranges.device ? filter : `${filter} device *`;
  const [first] = (await stop.ask("cuda/find", { predicate, limit: 1 })).matches;
  if (!first) return { rows: [], message: `No resident thread fits the filter "${filter}".`, description: filter };
  return { rows: await new GpuRows(stop, await inTermsOfRows(stop, place, first)).devices(), description: filter };
}

export function registerGpuView(connection: Connection): vscode.Disposable[] {
  const filters = new WeakMap<vscode.DebugSession, string>();
  const currentFilter = (): string => (connection.session && filters.get(connection.session)) ?? "";
  const tree = new StopTree(VIEWS.gpu, connection, (stop) => read(stop, currentFilter()));
  const showButton = (): void => setContext(WHEN.filtered, currentFilter() !== "");
  const setFilter = (text: string): void => {
    if (connection.session) filters.set(connection.session, text.trim());
    showButton();
    tree.refresh();
  };
  return [
    tree,
    vscode.debug.onDidChangeActiveDebugSession(showButton),
    registerCommand("clearGpuFilter", () => setFilter("")),
    registerCommand("filterGpu", async () => {
      const text = await askForText({
        title: "Filter the GPU View",
        prompt: 'Any of kernel, block, thread, warp, lane and line, with a number, a range or *; and "divergent".',
        placeHolder: "block (0..3,*) warp 1 divergent",
        value: currentFilter(),
        validateInput: validatorOf(parsePlace),
      });
      if (text !== undefined) setFilter(text);
    }),
  ];
}
