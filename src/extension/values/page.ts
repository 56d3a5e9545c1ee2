import * as vscode from "vscode";
import type { Ready } from "../../protocol/webviews";
import { reportingFailure } from "../workbench";

/** Loads one of src/webview's pages. The HTML holds no user text and may load nothing but the page's own bundle. */
export function loadPage<Message extends { kind: string }>(
  webview: vscode.Webview,
  context: vscode.ExtensionContext,
  name: "lanes" | "array" | "capture",
  receive: (message: Message | Ready) => unknown,
): vscode.Disposable {
  const root = vscode.Uri.joinPath(context.extensionUri, "dist", "webview");
  const urlOf = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(root, file)).toString();
  const nonce = crypto.randomUUID();
  webview.options = { enableScripts: true, localResourceRoots: [root] };
  webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; form-action 'none'; base-uri 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
    <link rel="stylesheet" href="${urlOf(`${name}.css`)}">
  </head>
  <body><script nonce="${nonce}" src="${urlOf(`${name}.js`)}"></script></body>
</html>`;
  return webview.onDidReceiveMessage((message: Message | Ready) => reportingFailure(() => receive(message)));
}
