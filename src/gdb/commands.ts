/** What the command modules beside this file build on. */
import type { MiReply } from "../mi/connection";
import type { MiTuple } from "../mi/records";
import type { PathMap } from "../protocol/pathMap";

export interface Commands {
  readonly paths: PathMap;
  /** `command` is ours, or a whole MI command that the user typed; `parameters` are quoted and may be any text. */
  mi(command: string, ...parameters: string[]): Promise<MiTuple>;
  /** Runs a CLI command and returns what it printed. */
  cli(command: string): Promise<string>;
}

/** For commands that change the debugger, and whose warnings matter. */
export interface Controls extends Commands {
  send(command: string, ...parameters: string[]): Promise<MiReply>;
  sendWithoutReply(command: string): void;
  /** Changes a setting that some versions lack. */
  trySet(setting: string): Promise<void>;
}
