// Builds the launch hook for every processor, for a package that leaves this machine.
import { buildHook } from "./lib/hook.mjs";

buildHook(true);
