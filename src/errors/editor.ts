import { UserError } from "./userError";

export const editorErrors = {
  untrusted: () =>
    new UserError(
      'Building and debugging run programs, and this workspace is not trusted. Run "Manage Workspace Trust".',
    ),
  notStopped: () => new UserError("No CUDA program is stopped. Start debugging with F5, or pause the program."),
  noLine: () => new UserError("No line is chosen. Put the cursor on a line of a kernel and try again."),
  nothingToCopy: () =>
    new UserError("Lane Watch shows no values, so nothing was copied. Stop in a kernel and add an expression."),
  nothingToLocate: () =>
    new UserError("No source is missing or has been located. Select a frame whose file is not found."),
  notSaved: (path: string, reason: string) => new UserError(`${path} was not saved: ${reason}. Choose another place.`),
};
