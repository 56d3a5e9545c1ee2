import { closeSync, constants, openSync, readSync } from "node:fs";
import { open, type FileHandle } from "node:fs/promises";

export interface Section {
  offset: number;
  size: number;
  isCompressed?: boolean;
}

/** Without O_NONBLOCK, opening a named pipe would wait for ever. */
const READ_ONLY = constants.O_RDONLY | constants.O_NONBLOCK;

/** A file's first bytes, as Latin-1. Empty when it cannot be read. */
export function startOfFile(path: string, length: number): string {
  const start = Buffer.alloc(length);
  let file: number | undefined;
  try {
    return start.toString("latin1", 0, readSync((file = openSync(path, READ_ONLY)), start));
  } catch {
    return "";
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** The system that a program was built for. Nothing for any other file. */
export function systemOf(path: string): "linux" | "windows" | undefined {
  const magic = startOfFile(path, 4);
  return magic === "\x7fELF" ? "linux" : magic.startsWith("MZ") ? "windows" : undefined;
}

/** A program or library with named sections. One with GPU code can take a gigabyte, so it is never read whole. */
export abstract class BinaryFile {
  readonly sections = new Map<string, Section>();

  constructor(
    private readonly file: FileHandle,
    protected readonly size: number,
  ) {}

  protected static async open<File extends BinaryFile, Result>(
    Format: new (file: FileHandle, size: number) => File,
    path: string,
    work: (file: File) => Promise<Result>,
  ): Promise<Result> {
    const file = await open(path, READ_ONLY);
    try {
      const stats = await file.stat();
      if (!stats.isFile()) throw new Error("it is not a file");
      const binary = new Format(file, stats.size);
      await binary.readSectionTable();
      return await work(binary);
    } finally {
      await file.close();
    }
  }

  async read({ offset, size }: Section): Promise<Buffer> {
    if (offset + size > this.size) throw new Error("it is cut short");
    return (await this.file.read(Buffer.alloc(size), 0, size, offset)).buffer;
  }

  protected abstract readSectionTable(): Promise<void>;
}
