/** What the console says of a child process that launches kernels and gets no session. */
const howToAttach = (pid: number): string =>
  `To debug it, start a configuration with "request": "attach" and "processId": ${pid}.`;

export const childNotes = {
  noSessions: (name: string, pid: number) =>
    `${name} launches kernels, and this client cannot start a session for it. ${howToAttach(pid)}`,
  failed: (name: string, pid: number, why: string) => `${name} runs undebugged: ${why}. ${howToAttach(pid)}`,
  notPicked: (name: string) => `${name} runs undebugged, since "childProcesses" does not list it.`,
};
