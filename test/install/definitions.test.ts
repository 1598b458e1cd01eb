import { expect, test, vi } from "vitest";
import { isOwnHook, ownHooks } from "../../src/install/definitions.ts";
import { startScript } from "../../src/install/start-script.ts";

test("on Windows a hook command begins with a bare word, and is still known as TokenX's", () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const script = startScript();
  const [handler] = ownHooks().SessionStart[0].hooks;
  platform.mockRestore();
  expect(handler.command).toMatch(/^cmd \/d \/c call "/);
  expect(script).toMatch(/^@echo off\r\n/);
  expect(isOwnHook(handler)).toBe(true);
});
