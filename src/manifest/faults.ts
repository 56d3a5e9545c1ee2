import type { Contributions } from "./contributions";
import { ownId, WHEN } from "./ids";

export const DUMP_EDITOR = "lanewise.dump";
export const HAS_FINDINGS = "lanewise.hasFindings";
export const SANITIZER_ARGUMENTS_SETTING = "lanewise.sanitizer.arguments";

/** Each command's title, and when the command palette offers it. */
const COMMANDS = {
  runSanitizer: ["Run compute-sanitizer…", "true"],
  openSanitizerReport: ["Open compute-sanitizer Report…", "true"],
  clearFindings: ["Clear compute-sanitizer Findings", HAS_FINDINGS],
  debugThread: ["Debug This Thread", HAS_FINDINGS],
  findExactThread: ["Find the Exact Thread", WHEN.onGpu],
  focusStraggler: ["Focus a Straggler…", WHEN.onGpu],
  openDump: ["Open GPU Dump", "true"],
  openExampleDump: ["Open the Example Dump", "true"],
  locateSource: ["Locate Source…", "true"],
  saveDump: ["Save GPU Dump…", WHEN.canRun],
  captureDump: ["Run and Capture a Dump on Crash", "true"],
} as const;

export type FaultCommand = keyof typeof COMMANDS;

const commands = Object.entries(COMMANDS).map(([name, [title, when]]) => ({
  command: ownId(name),
  title,
  when,
}));

export const faultContributions: Contributions = {
  commands: commands.map(({ command, title }) => ({ command, category: "Lanewise", title })),
  menus: {
    commandPalette: commands.map(({ command, when }) => ({ command, when })),
    "explorer/context": [
      {
        command: ownId("openDump"),
        when: String.raw`resourceFilename =~ /\.nvcudmp(\.gz|\.xz)?$/ && !explorerResourceIsFolder`,
        group: "navigation@30",
      },
    ],
  },
  customEditors: [
    {
      viewType: DUMP_EDITOR,
      displayName: "GPU Dump",
      selector: ["", ".gz", ".xz"].map((packing) => ({ filenamePattern: `*.nvcudmp${packing}` })),
    },
  ],
  configuration: {
    properties: {
      [SANITIZER_ARGUMENTS_SETTING]: {
        type: "array",
        items: { type: "string" },
        default: [],
        scope: "resource",
        markdownDescription: "More arguments for compute-sanitizer, one word each, such as `--leak-check=full`.",
      },
    },
  },
};
