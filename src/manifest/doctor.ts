import type { Contributions } from "./contributions";

export const DOCTOR_COMMANDS = {
  run: "lanewise.doctor",
  checkProgram: "lanewise.doctorOnProgram",
  troubleshooting: "lanewise.openTroubleshooting",
  copy: "lanewise.copyFix",
} as const;

export const doctorContributions: Contributions = {
  commands: [
    { command: DOCTOR_COMMANDS.run, title: "Run Doctor", enablement: "isWorkspaceTrusted" },
    { command: DOCTOR_COMMANDS.checkProgram, title: "Run Doctor on a Program…", enablement: "isWorkspaceTrusted" },
    { command: DOCTOR_COMMANDS.troubleshooting, title: "Open Troubleshooting" },
  ].map((command) => ({ ...command, category: "Lanewise" })),
};
