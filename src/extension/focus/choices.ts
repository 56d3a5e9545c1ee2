import * as vscode from "vscode";
import { formatDim, sameDim, warpIndex } from "../../protocol/coordinates";
import type { GpuStop } from "../connection";
import { describeKernel, describeLane, describeWarp, joinParts, LANE_ICONS } from "../wording";
import type { FocusTarget } from "./target";

export interface Choice extends vscode.QuickPickItem {
  target?: FocusTarget;
  isFocused?: boolean;
}

function heading(label: string): Choice {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}

function choice(icon: string, label: string, details: string, isFocused: boolean, target: FocusTarget): Choice {
  return { label: `$(${icon}) ${label}`, description: joinParts(details, isFocused && "focused"), target, isFocused };
}

/** The kernels, and the blocks, warps and lanes around the focus. */
export async function listChoices(stop: GpuStop): Promise<Choice[]> {
  const { focus } = stop.state;
  const { kernel, block, blockDim } = focus;
  const index = warpIndex(focus.thread, focus);
  const [{ kernels }, { blocks }, { warps }, { lanes }] = await Promise.all([
    stop.ask("cuda/kernels", {}),
    stop.ask("cuda/blocks", { kernel }),
    stop.ask("cuda/warps", { kernel, block }),
    stop.ask("cuda/lanes", { kernel, block, index }),
  ]);
  return [
    heading("kernels"),
    ...kernels.map((each) =>
      choice("rocket", `Kernel ${each.kernel}: ${each.name}`, describeKernel(each), each.kernel === kernel, {
        kernel: each.kernel,
      }),
    ),
    heading(`warps of block ${formatDim(block)}`),
    ...warps.map((warp) =>
      choice("list-flat", `Warp ${warp.index}`, describeWarp(warp, blockDim), warp.index === index, {
        kernel,
        block,
        thread: warp.thread,
      }),
    ),
    heading(`lanes of warp ${index}`),
    ...lanes.map((lane) =>
      choice(LANE_ICONS[lane.state], `Lane ${lane.lane}`, describeLane(lane), lane.lane === focus.lane, {
        kernel,
        block,
        thread: lane.thread,
      }),
    ),
    heading("resident blocks"),
    ...blocks.map((each) =>
      choice("table", `Block ${formatDim(each)}`, "", sameDim(each, block), { kernel, block: each }),
    ),
  ];
}
