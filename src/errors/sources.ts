import { UserError } from "./userError";

/** An editor shows these in place of the file. */
export const sourceErrors = {
  notHere: (path: string) =>
    new UserError(
      `${path || "This source"} is not on this machine. If the program was built elsewhere, run "Lanewise: Locate Source" or set "sourceFileMap". ` +
        "If it is a temporary file, have its compiler keep it.",
      true,
    ),
  otherVersion: (local: string, here: number, built: number) =>
    `${local} is not the version that was compiled: it has ${here} bytes, and that had ${built}. Its lines may not match the code.`,
  cupySourceNotSaved: () =>
    new UserError(
      'CuPy has deleted this kernel\'s source. Set CUPY_CACHE_SAVE_CUDA_SOURCE to 1 in "env", ' +
        "and CUPY_CACHE_DIR to a new folder so that it compiles the kernel again.",
      true,
    ),
};
