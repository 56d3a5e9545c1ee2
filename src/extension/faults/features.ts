import type { Feature } from "../feature";
import { registerCaptureDump } from "./captureDump";
import { registerOpenDump } from "./openDump";
import { registerSanitizer } from "./sanitizer";
import { registerSaveDump } from "./saveDump";
import { registerSessionSources } from "./sessionSources";
import { registerStopAdvice } from "./stopAdvice";

export const FAULT_FEATURES: Feature[] = [
  registerSanitizer,
  registerStopAdvice,
  registerOpenDump,
  registerSaveDump,
  registerCaptureDump,
  registerSessionSources,
];
