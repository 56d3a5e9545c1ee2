import * as vscode from "vscode";
import { admits, admitsKernel, type PlaceText } from "../../input/place";
import { formatDim, fromLinear, lanesIn, sameDim, WARP_SIZE, warpIndex, type Dim3 } from "../../protocol/coordinates";
import { formatMask } from "../../protocol/hex";
import type { DeviceInfo, KernelInfo, LaneInfo, WarpInfo } from "../../protocol/messages";
import type { GpuStop } from "../connection";
import { describeKernel, describeLane, describeWarp, joinParts, LANE_ICONS, lanesOfWarp } from "../wording";
import { drawMask, MASK_KEY, maskIcon } from "./masks";
import type { Row } from "./stopTree";

const LANE_COLORS = { active: "charts.green", divergent: "charts.yellow", exited: "disabledForeground" };

function labelOf(label: string, isFocused: boolean): vscode.TreeItemLabel {
  return { label, highlights: isFocused ? [[0, label.length]] : [] };
}

/** The GPU view's rows. Each level is read when its parent opens. */
export class GpuRows {
  constructor(
    private readonly stop: GpuStop,
    private readonly filter: PlaceText,
  ) {}

  async devices(): Promise<Row[]> {
    const { devices, kernels } = await this.stop.ask("cuda/kernels", {});
    return devices
      .filter(({ device }) => admits(this.filter, "device", device))
      .map((each) => this.device(each, kernels));
  }

  private device({ device, name, architecture, sms }: DeviceInfo, kernels: KernelInfo[]): Row {
    const running = kernels.filter((each) => each.device === device);
    const shown = running.filter((each) => admitsKernel(this.filter, each));
    return {
      id: `device ${device}`,
      label: `Device ${device}`,
      description: joinParts(name, architecture, `${sms} SMs`, running.length === 0 && "idle"),
      iconPath: new vscode.ThemeIcon("chip"),
      startsOpen: true,
      children: running.length > 0 ? () => Promise.resolve(shown.map((each) => this.kernel(each))) : undefined,
    };
  }

  private kernel(info: KernelInfo): Row {
    const { kernel } = info;
    return {
      id: `kernel ${kernel}`,
      label: info.name,
      description: describeKernel(info),
      tooltip: `Kernel ${kernel}: ${info.name}\n${describeKernel(info)}`,
      iconPath: new vscode.ThemeIcon("rocket"),
      target: { kernel },
      startsOpen: kernel === this.stop.state.focus.kernel,
      holdsFocus: kernel === this.stop.state.focus.kernel,
      children: async () => {
        const { blocks } = await this.stop.ask("cuda/blocks", { kernel });
        return blocks.filter((block) => admits(this.filter, "block", ...block)).map((block) => this.block(info, block));
      },
    };
  }

  private block(info: KernelInfo, block: Dim3): Row {
    const { filter } = this;
    const { kernel } = info;
    const { focus } = this.stop.state;
    const isFocused = kernel === focus.kernel && sameDim(block, focus.block);
    const focusedWarp = isFocused ? warpIndex(focus.thread, focus) : undefined;
    // Divergent lanes are on other lines than their warp's, so a line filter cannot rule their warp out.
    const hasThread = (warp: WarpInfo): boolean =>
      lanesIn(warp.activeMask | warp.divergentMask).some((lane) =>
        admits(filter, "thread", ...fromLinear(warp.index * WARP_SIZE + lane, info.blockDim)),
      );
    const isShown = (warp: WarpInfo): boolean =>
      admits(filter, "warp", warp.index) &&
      hasThread(warp) &&
      (warp.divergentMask !== 0 || (!filter.isDivergent && admits(filter, "line", warp.line)));
    return {
      id: `kernel ${kernel} block ${formatDim(block)}`,
      label: labelOf(`Block ${formatDim(block)}`, isFocused),
      iconPath: new vscode.ThemeIcon("table"),
      target: { kernel, block },
      startsOpen: isFocused,
      holdsFocus: isFocused,
      children: async () => {
        const { warps } = await this.stop.ask("cuda/warps", { kernel, block });
        return warps.filter(isShown).map((warp) => this.warp(info, block, warp, warp.index === focusedWarp));
      },
    };
  }

  private warp({ kernel, blockDim }: KernelInfo, block: Dim3, warp: WarpInfo, isFocused: boolean): Row {
    const { filter } = this;
    const id = `kernel ${kernel} block ${formatDim(block)} warp ${warp.index}`;
    const size = lanesOfWarp(warp, blockDim);
    const isShown = ({ lane, thread, line, state }: LaneInfo): boolean =>
      admits(filter, "lane", lane) &&
      admits(filter, "thread", ...thread) &&
      admits(filter, "line", line) &&
      (!filter.isDivergent || state === "divergent");
    return {
      id,
      label: labelOf(`Warp ${warp.index}`, isFocused),
      description: describeWarp(warp, blockDim),
      tooltip: [
        drawMask(warp, size),
        MASK_KEY,
        `active ${formatMask(warp.activeMask)}, divergent ${formatMask(warp.divergentMask)}, warp slot ${warp.warp}`,
      ].join("\n"),
      iconPath: vscode.Uri.parse(maskIcon(warp, size)),
      target: { kernel, block, thread: warp.thread },
      holdsFocus: isFocused,
      children: async () => {
        const { lanes } = await this.stop.ask("cuda/lanes", { kernel, block, index: warp.index });
        return lanes.filter(isShown).map((lane) => ({
          id: `${id} lane ${lane.lane}`,
          label: labelOf(`Lane ${lane.lane}`, isFocused && lane.lane === this.stop.state.focus.lane),
          description: describeLane(lane),
          holdsFocus: isFocused && lane.lane === this.stop.state.focus.lane,
          iconPath: new vscode.ThemeIcon(LANE_ICONS[lane.state], new vscode.ThemeColor(LANE_COLORS[lane.state])),
          target: lane.state === "exited" ? undefined : { kernel, block, thread: lane.thread },
        }));
      },
    };
  }
}
