import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";

/** Retries an assertion until it holds, less often as it waits, since asking the page slows what is waited for. */
export async function eventually<T>(check: () => T | Promise<T>, timeout = 20_000): Promise<T> {
  for (const start = Date.now(); ; await sleep(Math.min(50 + (Date.now() - start) / 5, 400))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > start + timeout) throw error;
    }
  }
}

export async function textsOf(locator: Locator) {
  return (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
}

/** Waits until one of the elements has text that matches. */
export function shows(locator: Locator, pattern: RegExp) {
  return eventually(async () => assert.match((await textsOf(locator)).join("\n"), new RegExp(pattern, "m")));
}

function positionOf(word: string, locator: Locator) {
  return locator.evaluate((element, word) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && !texts.currentNode.textContent!.includes(word));
    const [range, text] = [document.createRange(), texts.currentNode];
    range.setStart(text, text.textContent!.indexOf(word));
    range.setEnd(text, range.startOffset + word.length);
    const [inner, outer] = [range.getBoundingClientRect(), element.getBoundingClientRect()];
    return { x: inner.x + inner.width / 2 - outer.x, y: inner.y + inner.height / 2 - outer.y };
  }, word);
}

/** What a user does in VS Code. */
export class Workbench {
  constructor(
    readonly page: Page,
    readonly folder: string,
    private readonly logFile: string,
  ) {}

  get focusItem() {
    return this.page.locator('.statusbar-item[id="lanewise.lanewise.focus"]');
  }

  get quickInput() {
    return this.page.locator(".quick-input-widget input[type=text]");
  }

  get quickRows() {
    return this.page.locator(".quick-input-list .monaco-list-row");
  }

  get variables() {
    return this.page.locator(".debug-variables .monaco-list-row");
  }

  get callStack() {
    return this.page.locator(".debug-call-stack .monaco-list-row");
  }

  private get trace() {
    return readFileSync(this.logFile, "utf8");
  }

  /** How often a command's name, or an expression, is in the adapter's trace. */
  requestCount(text: string) {
    return this.trace.split(JSON.stringify(text)).length - 1;
  }

  async quickAccess(text: string, label: string) {
    const row = this.quickRows.filter({ hasText: label }).first();
    const timeout = 4000;
    let byKey = text.startsWith(">");
    // It takes another try when extensions were still loading, or an editor took the keyboard.
    await eventually(async () => {
      if (await this.quickInput.isVisible()) await this.page.keyboard.press("Escape");
      // The command centre starts by searching for files, but it works wherever the keyboard is.
      if (byKey) await this.page.keyboard.press("F1");
      else await this.page.locator(".command-center-center").click({ timeout });
      byKey = false;
      await this.quickInput.fill(text, { timeout });
      await row.click({ timeout });
    });
  }

  command(title: string) {
    return this.quickAccess(`>${title}`, title);
  }

  /** Answers the input box of this title. */
  async answer(title: string, text: string) {
    await shows(this.page.locator(".quick-input-title"), new RegExp(title));
    // A file dialog puts in its own proposal a moment after it opens.
    await eventually(async () => {
      await this.quickInput.fill(text);
      if (text.startsWith("/")) await sleep(300);
      assert.equal(await this.quickInput.inputValue(), text);
    });
    await this.quickInput.press("Enter");
  }

  async cancelDialog() {
    const dialog = this.page.locator(".monaco-dialog-box");
    await dialog.getByRole("button", { name: "Cancel" }).click();
    await dialog.waitFor({ state: "hidden" });
  }

  /** Waits for the keyboard to be on that line, since until then keys go to another editor or are lost. */
  async open(file: string, line = 1) {
    const editor = this.page.locator(`.editor-instance .monaco-editor.focused[data-uri$="/${basename(file)}"]`);
    const cursor = editor.locator(".active-line-number").getByText(String(line), { exact: true });
    await eventually(async () => {
      // An absolute path needs no file search, which can take long to start.
      await this.quickAccess(`${resolve(this.folder, file)}:${line}`, basename(file));
      await cursor.waitFor({ timeout: 8000 });
    });
  }

  async typeInDebugConsole(text: string) {
    await this.command("Debug Console: Focus on Debug Console View");
    await this.page.locator(".repl-input-wrapper .monaco-editor.focused").waitFor();
    await this.page.keyboard.insertText(text);
    await this.page.locator(".repl-input-wrapper").getByText(text).waitFor();
    await this.page.keyboard.press("Enter");
  }

  /** Typing asks only once, and an empty list from before the language server started would stay up. */
  suggests(text: string) {
    return eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+Space");
      await this.page.locator(".suggest-widget").getByText(text).first().waitFor({ timeout: 3000 });
    }, 60_000);
  }

  lineNumber(line: number) {
    return this.page.locator(".editor-instance .line-numbers").getByText(String(line), { exact: true });
  }

  async clickGutter(line: number) {
    const gutter = (await this.page.locator(".editor-instance .glyph-margin").boundingBox())!;
    const { y, height } = (await this.lineNumber(line).boundingBox())!;
    await this.page.mouse.click(gutter.x + gutter.width / 2, y + height / 2);
  }

  /** The text that extensions have added to the ends of lines, by line number. */
  annotations() {
    return this.page
      .locator(".editor-instance")
      .first()
      .evaluate((editor) => {
        const topOf = (node: Element) => Math.round(node.getBoundingClientRect().top);
        const numbers = new Map([...editor.querySelectorAll(".line-numbers")].map((n) => [topOf(n), n.textContent]));
        const entries = [...editor.querySelectorAll(".view-line")].map((line) => {
          const added = [...line.querySelectorAll("span")].map((span) => getComputedStyle(span, "::after").content);
          const text = added.filter((each) => each !== "none").join("");
          return [numbers.get(topOf(line)), text.replace(/"/g, "").replace(/\s+/g, " ").trim()];
        });
        return Object.fromEntries(entries.filter(([, text]) => text)) as Record<string, string>;
      });
  }

  start(configuration: string) {
    return this.quickAccess(`debug ${configuration}`, configuration);
  }

  async openDump(name: string) {
    await this.revealing(() => this.start(name));
    await shows(this.focusItem, /block/);
    await this.page.locator(".codicon-debug-stackframe").first().waitFor();
  }

  async stop() {
    await this.page.keyboard.press("Escape");
    // The key does nothing when the session is ending by itself, where the command would be missing.
    await eventually(async () => {
      if (await this.focusItem.isVisible()) await this.page.keyboard.press("Shift+F5");
      await this.focusItem.waitFor({ state: "hidden", timeout: 3000 });
    });
  }

  /** Unsaved text is thrown away, since the dialog that asks about it would block every later test. */
  async closeEditors() {
    const open = this.page.locator(".editor-group-container:not(.empty)");
    if (!(await open.count())) return;
    await this.command("View: Close All Editor Groups");
    await eventually(async () => {
      const discard = this.page.getByRole("button", { name: "Don't Save" });
      if (await discard.isVisible()) await discard.click();
      assert.equal(await open.count(), 0);
    });
  }

  async showRunView() {
    if (await this.page.locator(".sidebar .debug-viewlet").isVisible()) return;
    await this.page.locator(".activitybar .codicon-run-view-icon").click();
  }

  async focus(text: string) {
    await this.focusItem.click();
    await this.revealing(() => this.answer("block", text));
  }

  /** Changes the focus and waits for VS Code to select the new frame, which closes any picker that is open. */
  async revealing(change: () => Promise<unknown>) {
    const start = this.trace.length;
    await change();
    const selected = /"event":"(stopped|invalidated)".*dap < \{"command":"stackTrace".*dap < \{"command":"scopes"/s;
    await eventually(() => assert.ok(selected.test(this.trace.slice(start)), "no frame was selected"));
  }

  /** In the debug toolbar. VS Code does not leave a stopped session for another by itself. */
  async selectSession(label: string) {
    await this.page.getByRole("combobox", { name: "Debug Session" }).selectOption({ label });
  }

  /** Once VS Code has had the time to take it away. */
  async assertKeyboardIn(part: Locator) {
    await sleep(500);
    assert.ok(await part.evaluate((element) => element.contains(document.activeElement)), "The keyboard has left.");
  }

  get selectedFrame() {
    return this.page.locator(".debug-call-stack .monaco-list-row.selected");
  }

  async selectFrame(name: RegExp) {
    await this.page.locator(".debug-call-stack .stack-frame").filter({ hasText: name }).first().click();
  }

  pane(title: string) {
    const header = this.page.locator(".pane-header .title").getByText(title, { exact: true });
    return this.page.locator(".pane").filter({ has: header });
  }

  rows(title: string) {
    return this.pane(title).locator(".monaco-list-row");
  }

  /** Opens these side bar views and closes the others, so that their rows fit. */
  async showOnly(...titles: string[]) {
    for (const header of await this.page.locator(".sidebar .pane-header").all()) {
      const title = header.locator("h3.title");
      const isOpen = (await header.getAttribute("aria-expanded")) === "true";
      if (isOpen !== titles.includes((await title.textContent())!)) await header.click({ position: { x: 10, y: 10 } });
    }
    // A view keeps the height that it last had, and a double click on a border shares the room out again.
    const border = this.page.locator(".sidebar .monaco-sash.horizontal:not(.disabled)").first();
    if (titles.filter((title) => title !== "Breakpoints").length > 1) await border.dblclick({ force: true });
  }

  /** On the middle of `target`, or on a `word` of its text. */
  async contextMenu(target: Locator, item: string, word?: string) {
    const entry = this.page.getByRole("menuitem", { name: item });
    // It takes another try when the rows moved under the pointer.
    await eventually(async () => {
      if (await this.page.locator(".monaco-menu").first().isVisible()) await this.page.keyboard.press("Escape");
      await target.click({ button: "right", position: word ? await positionOf(word, target) : undefined });
      // Menus ignore a click in their first moments, but not a key.
      await entry.hover({ timeout: 3000 });
    });
    await this.page.keyboard.press("Enter");
  }

  /** The page of the webview that holds this element. New content comes in a new frame, which this follows. */
  webview(selector: string) {
    return eventually(async () => {
      for (const frame of this.page.frames().slice(1)) {
        const content = frame.frameLocator("#active-frame");
        if (await content.locator(selector).count()) return content;
      }
      throw new Error(`No webview holds ${selector}.`);
    });
  }
}
