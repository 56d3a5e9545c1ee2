import type { Contributions } from "./contributions";
import type { FaultCommand } from "./faults";
import { ownId, VIEWS, WHEN } from "./ids";

interface Command {
  title: string;
  icon?: string;
  /** When the command palette offers it. */
  when: string;
}

const { debugging, knowsCuda, onGpu, canRun, filtered, launched } = WHEN;
const inCudaSource = "resourceExtname =~ /^\\.cuh?$/";

const COMMANDS = {
  attach: { title: "Attach to a Process…", when: "isWorkspaceTrusted" },
  pickProcess: { title: "Pick a Process", when: "false" },
  attachBesideDebugpy: { title: "Attach Beside debugpy", when: "debugType == debugpy || debugType == python" },
  debugpyProcess: { title: "Find debugpy's Process", when: "false" },
  changeFocus: { title: "Change Focus…", icon: "$(target)", when: onGpu },
  focusThread: { title: "Focus", icon: "$(target)", when: "false" },
  nextLane: { title: "Next Lane", when: onGpu },
  previousLane: { title: "Previous Lane", when: onGpu },
  nextWarp: { title: "Next Warp", when: onGpu },
  previousWarp: { title: "Previous Warp", when: onGpu },
  nextBlock: { title: "Next Block", when: onGpu },
  previousBlock: { title: "Previous Block", when: onGpu },
  runToThread: { title: "Run to Thread Here…", when: canRun },
  findThread: { title: "Find a Thread…", icon: "$(search)", when: onGpu },
  filterGpu: { title: "Filter the GPU View…", icon: "$(filter)", when: onGpu },
  clearGpuFilter: { title: "Clear the GPU View's Filter", icon: "$(filter-filled)", when: filtered },
  addToLaneWatch: { title: "Add to Lane Watch", when: knowsCuda },
  copyLaneWatch: { title: "Copy Lane Watch as CSV", icon: "$(copy)", when: onGpu },
  clearLaneWatch: { title: "Remove All from Lane Watch", icon: "$(close-all)", when: knowsCuda },
  viewArray: { title: "View as Array", when: debugging },
  restartAtLaunch: { title: "Restart and Stop at a Launch…", icon: "$(debug-restart)", when: launched },
  restartHere: { title: "Restart and Stop Here", icon: "$(debug-restart)", when: "false" },
  reloadKernel: { title: "Reload Kernel", icon: "$(flame)", when: launched },
  captureGrid: { title: "Capture the Whole Grid…", when: `isWorkspaceTrusted && (${launched} || ${inCudaSource})` },
  toggleDebugCopies: { title: "Toggle -G Copies of Optimised Kernels", when: launched },
  findFirstNan: { title: "Find First NaN", when: "isWorkspaceTrusted" },
  findFirstInfinity: { title: "Find First NaN or Infinity", when: "isWorkspaceTrusted" },
  ignoreStore: { title: "Ignore This Place's NaN or Infinity", when: onGpu },
  unignoreStores: { title: "Stop at Ignored Places Again…", when: "true" },
  removeWatchedElements: { title: "Stop Watching Array Elements…", when: launched },
} satisfies Record<string, Command>;

export type CommandName = keyof typeof COMMANDS;

export function commandId(name: CommandName | FaultCommand): string {
  return ownId(name);
}

function menu(items: [name: CommandName, when: string][], group: string): object[] {
  return items.map(([name, when], order) => ({ command: commandId(name), when, group: `${group}@${order + 1}` }));
}

export function commandContributions(): Contributions {
  const commands = Object.entries(COMMANDS) as [CommandName, Command][];
  const valueCommands: [CommandName, string][] = [
    ["addToLaneWatch", onGpu],
    ["viewArray", `${debugging} && debugState == stopped`],
  ];
  const lineCommands: [CommandName, string][] = [
    ["runToThread", canRun],
    ["captureGrid", COMMANDS.captureGrid.when],
  ];
  const inView = (view: keyof typeof VIEWS): string => `view == ${VIEWS[view]}`;
  return {
    commands: commands.map(([name, { title, icon }]) => ({
      command: commandId(name),
      category: "Lanewise",
      title,
      icon,
    })),
    menus: {
      commandPalette: commands.map(([name, { when }]) => ({ command: commandId(name), when })),
      "editor/context": menu([...valueCommands, ...lineCommands], "debug_lanewise"),
      "editor/lineNumber/context": menu(lineCommands, "debug_lanewise"),
      "editor/title": menu([["reloadKernel", `${launched} && ${inCudaSource}`]], "navigation"),
      "debug/variables/context": menu(valueCommands, "z_lanewise"),
      "view/item/context": [
        ...menu([["focusThread", `${inView("gpu")} && viewItem == group`]], "inline"),
        ...["inline", "navigation"].flatMap((group) =>
          menu([["restartHere", `${inView("launches")} && viewItem == launch`]], group),
        ),
      ],
      "view/title": menu(
        [
          ["findThread", `(${inView("locations")} || ${inView("gpu")} || ${inView("found")}) && ${onGpu}`],
          ["restartAtLaunch", inView("launches")],
          ["filterGpu", `${inView("gpu")} && !${filtered}`],
          ["clearGpuFilter", `${inView("gpu")} && ${filtered}`],
          ["copyLaneWatch", `${inView("laneWatch")} && ${onGpu}`],
          ["clearLaneWatch", inView("laneWatch")],
        ],
        "navigation",
      ),
    },
  };
}
