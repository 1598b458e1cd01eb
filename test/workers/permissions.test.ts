import { expect, test } from "vitest";
import { permissionSettings } from "../../src/workers/sandbox/permission-settings.ts";
import { callerPermissions, canWrite } from "../../src/workers/sandbox/permissions.ts";

const of = (permissionProfile) =>
  callerPermissions({ "codex/sandbox-state": { permissionProfile } }, "/project");
const managed = (...entries) => ({
  type: "managed",
  file_system: { type: "restricted", entries },
  network: "enabled",
});
const entry = (path, access) => ({ path: { type: "path", path }, access });

test.each([
  ["no profile", undefined],
  ["a sandbox outside Codex", { type: "external", network: "enabled" }],
  ["a new kind of profile", { type: "new" }],
  [
    "a new kind of place",
    managed(entry("/project", "write"), { path: { value: { kind: "new" } }, access: "read" }),
  ],
])("a caller with %s lends no right to write", (_, profile) => {
  expect(canWrite(of(profile))).toBe(false);
  expect(of(profile).network).toBe(false);
});

test("of two rules for one place the stricter holds, and the network is never lent", () => {
  const rules = [
    entry("/a", "read"),
    entry("/a", "write"),
    entry("/b", "write"),
    entry("/c", "none"),
  ];
  expect(of(managed(...rules))).toEqual({
    deniedGlobs: [],
    places: { "/a": "read", "/b": "write", "/c": "deny" },
    network: false,
  });
});

test("a denial that cannot be passed on refuses the job", () => {
  const unknown = { path: { value: { kind: "new" } }, access: "deny" };
  expect(() => of(managed(unknown))).toThrow("hides files from you");
  const hidden = of(managed(entry("/else/[where]", "deny")));
  expect(() => permissionSettings(hidden, process.cwd())).toThrow("/else/[where]");
});
