import { summarize } from "../../diagnose/doctor/report";
import { DOCTOR_COMMANDS } from "../../manifest/doctor";
import type { Finding } from "../../protocol/findings";

const LEVELS = { error: "Error", warning: "Warning", ok: "OK" } as const;

const STYLE = `
  body { max-width: 64em; line-height: 1.5; }
  h1 { font-size: 1.6em; font-weight: normal; margin-bottom: 0.2em; }
  nav a { margin-right: 1.5em; }
  a { text-decoration: none; }
  table { border-collapse: collapse; width: 100%; margin-top: 1.2em; }
  th, td { border-top: 1px solid var(--vscode-panel-border); padding: 0.45em 1.2em 0.45em 0; vertical-align: top; }
  th { text-align: left; width: 4.5em; font-weight: 600; }
  td { overflow-wrap: anywhere; }
  td p { margin: 0.3em 0 0; white-space: pre-line; color: var(--vscode-descriptionForeground); }
  code { user-select: all; }
  .error th { color: var(--vscode-editorError-foreground); }
  .warning th { color: var(--vscode-editorWarning-foreground); }
  .ok th { color: var(--vscode-testing-iconPassed); }`;

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function link(label: string, command: string, ...args: string[]): string {
  return `<a href="command:${command}?${encodeURIComponent(JSON.stringify(args))}">${label}</a>`;
}

function withCode(fix: string, code: string[]): string {
  const [first, ...rest] = code;
  if (first === undefined) return escape(fix);
  const at = fix.indexOf(first);
  // Plain text needs the quotes round a command, and a page does not.
  const quote = Number(fix[at - 1] === '"' && fix[at + first.length] === '"');
  const shown = `<code>${escape(first)}</code> <small>${link("Copy", DOCTOR_COMMANDS.copy, first)}</small>`;
  return escape(fix.slice(0, at - quote)) + shown + withCode(fix.slice(at + first.length + quote), rest);
}

function row({ level, message, fix, code = [], topic }: Finding): string {
  const more = topic ? `\n${link("Troubleshooting", DOCTOR_COMMANDS.troubleshooting, topic)}` : "";
  const advice = fix ? `<p>${withCode(fix, code)}${more}</p>` : "";
  return `<tr class="${level}"><th scope="row">${LEVELS[level]}</th><td>${escape(message)}${advice}</td></tr>`;
}

/** The findings, worst first, as a page that runs no script. */
export function reportPage(findings: Finding[], program: string | undefined): string {
  const nonce = crypto.randomUUID();
  const rows = Object.keys(LEVELS).flatMap((level) => findings.filter((finding) => finding.level === level).map(row));
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'">
    <style nonce="${nonce}">${STYLE}</style>
  </head>
  <body>
    <h1>${summarize(findings)}</h1>
    <p>Checked this machine${program ? ` and ${escape(program)}` : ", and no program"}.</p>
    <nav>${link("Check Again", DOCTOR_COMMANDS.run)}${link("Check a Program…", DOCTOR_COMMANDS.checkProgram)}</nav>
    <table class="findings" aria-label="Findings">${rows.join("")}</table>
  </body>
</html>`;
}
