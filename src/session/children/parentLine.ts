/** From a child's session to its parent's, which holds the child and has the terminal. */
import { connect, type Socket } from "node:net";
import { createInterface } from "node:readline";

export class ParentLine {
  private readonly socket: Socket;
  private readonly asking: ((answer: string) => void)[] = [];

  constructor(path: string) {
    this.socket = connect(path).on("close", () => this.asking.splice(0).forEach((answer) => answer("")));
    createInterface({ input: this.socket })
      .on("error", () => undefined)
      .on("line", (line) => this.asking.shift()?.(JSON.parse(line) as string));
  }

  /** The hook's path in the child. Empty if the child no longer waits, as at a restart. */
  claim(pid: number): Promise<string> {
    return this.ask(`claim ${pid}`);
  }

  lastOutput(): Promise<string> {
    return this.ask("output");
  }

  close(): void {
    this.socket.destroy();
  }

  private ask(question: string): Promise<string> {
    if (this.socket.destroyed) return Promise.resolve("");
    this.socket.write(`${question}\n`);
    return new Promise((resolve) => this.asking.push(resolve));
  }
}
