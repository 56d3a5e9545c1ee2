import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchErrors } from "../errors/launch";

/** The debugger's commands take these paths unquoted, and that of a socket must be short. */
function plainTemporaryFolder(): string {
  return process.platform === "win32" || /^\/[\w./-]{0,70}$/.test(tmpdir()) ? tmpdir() : "/tmp";
}

/** A private temporary folder, made on first use. */
export class Scratch {
  private folder: string | undefined;

  constructor(private readonly onMade?: (folder: string) => void) {}

  path(name: string): string {
    if (!this.folder) {
      try {
        this.folder = mkdtempSync(join(plainTemporaryFolder(), "lanewise-"));
      } catch (error) {
        throw launchErrors.noTemporaryFolder(
          plainTemporaryFolder(),
          (error as NodeJS.ErrnoException).code === "ENOENT",
        );
      }
      this.onMade?.(this.folder);
    }
    return join(this.folder, name);
  }

  remove(): void {
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
    this.folder = undefined;
  }
}
