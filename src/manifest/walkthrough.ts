import { BUILD_COMMANDS } from "./buildIds";
import { ownId, WHEN } from "./ids";

const button = (label: string, command: string): string => `[${label}](command:${command})`;

function step(id: string, title: string, lines: string[], completionEvents: string[]): object {
  return {
    id,
    title,
    description: lines.join("\n"),
    media: { markdown: `media/walkthrough/${id}.md` },
    completionEvents,
  };
}

export const walkthrough = {
  id: "gettingStarted",
  title: "Get Started with CUDA Debugging",
  description: "From one .cu file to a breakpoint in a kernel.",
  steps: [
    step(
      "check",
      "Check your set-up",
      [
        "The doctor looks at the toolkit, cuda-gdb, the driver and the GPU, and says how to fix what is missing.",
        button("Run the Doctor", "lanewise.doctor"),
      ],
      ["onCommand:lanewise.doctor"],
    ),
    step(
      "open",
      "Open a CUDA file",
      [
        "Any .cu file with a main() will do. It needs no project and no launch.json.",
        button("Create an Example", BUILD_COMMANDS.newExample),
      ],
      [`onCommand:${BUILD_COMMANDS.newExample}`, `onContext:${WHEN.debugging}`],
    ),
    step(
      "debug",
      "Stop in a kernel",
      [
        "Click the gutter on a line of a kernel, then press F5. Lanewise builds the file and starts it.",
        button("Debug the CUDA File", BUILD_COMMANDS.debugFile),
        "With no GPU, look round a kernel that was stopped on another machine.",
        button("Open the Example Dump", "lanewise.openExampleDump"),
      ],
      [`onContext:${WHEN.onGpu}`],
    ),
    step(
      "threads",
      "Look at other threads",
      ["While a kernel is stopped, move to any of its threads, or watch a value across a whole warp."],
      ["changeFocus", "focusThread", "addToLaneWatch", "findThread"].map((name) => `onCommand:${ownId(name)}`),
    ),
    step(
      "project",
      "Build a larger program",
      [
        "Describe it in an nvcc task, or debug the launch target of CMake Tools.",
        button("Configure a Task", "workbench.action.tasks.configureTaskRunner"),
      ],
      ["onCommand:workbench.action.tasks.configureTaskRunner", "onStepSelected"],
    ),
  ],
};
