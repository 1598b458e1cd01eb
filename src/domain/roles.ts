import type { Route } from "./routes.ts";

export const ROLES = [
  "repo_reader",
  "repo_reviewer",
  "test_runner",
  "file_editor",
  "implementer",
] as const;
export type Role = (typeof ROLES)[number];

export const POLICIES = ["FAST", "REACT", "SPEC", "DEEP"] as const;
export type Policy = (typeof POLICIES)[number];

export interface RoleRights {
  /** `deep` lets the role run as high as its parent. */
  highestRoute: Route;
  patches: boolean;
  anyShell: boolean;
  /** Under a floor, the role runs at the parent's route. */
  followsFloor: boolean;
}

export const ROLE_RIGHTS: Record<Role, RoleRights> = {
  repo_reader: { highestRoute: "economy", patches: false, anyShell: false, followsFloor: false },
  repo_reviewer: { highestRoute: "deep", patches: false, anyShell: false, followsFloor: true },
  test_runner: { highestRoute: "economy", patches: false, anyShell: true, followsFloor: false },
  file_editor: { highestRoute: "economy", patches: true, anyShell: false, followsFloor: true },
  implementer: { highestRoute: "deep", patches: true, anyShell: true, followsFloor: true },
};
