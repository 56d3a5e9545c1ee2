import type { Feature } from "../feature";
import { registerCapture } from "./capture";
import { registerCopyCommands } from "./copies";
import { registerLaunchesView } from "./launchesView";

export const LAUNCH_FEATURES: Feature[] = [registerLaunchesView, registerCapture, registerCopyCommands];
