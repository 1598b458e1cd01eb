import { expect, test } from "vitest";
import { classifierPlans } from "../support/agents.ts";
import {
  createQuietWorld,
  LUNA,
  pairsOf,
  RACE,
  SOL_DEEP,
  SOL_LOW,
  TYPO,
  turnsOf,
} from "../support/launchers.ts";
import { createWorld, succeeded } from "../support/world.ts";

const skillFile = (name, description, body) =>
  `---\r\nname: ${name}\r\ndescription: >\r\n  ${description}\r\n---\r\n${body}\r\n`;

test("the open task outlasts a chore and a resume, until the user says that it worked", async () => {
  const world = await createQuietWorld();
  succeeded(await world.tokenx(["exec", RACE]));
  for (const prompt of [TYPO, "ok go ahead", "thanks, that worked"])
    succeeded(await world.tokenx(["exec", "resume", "--last", prompt]));
  expect(pairsOf(world)).toEqual([SOL_DEEP, SOL_LOW, SOL_DEEP, SOL_LOW]);
});

test("a skill that Codex sends to the model decides the route, and is not stored", async () => {
  const world = await createQuietWorld();
  const audit = skillFile("weekly", "Audit the code for SQL injection", "SKILLTEXT");
  world.write(".agents/skills/folder/SKILL.md", audit);
  world.write(".codex/skills/save/SKILL.md", skillFile("save", "Commit the changes", "SKILLTEXT"));
  const link = `[$weekly](${world.cwd}/.agents/skills/folder/SKILL.md)`;
  for (const prompt of ["$weekly", link, "$save"]) succeeded(await world.tokenx(["exec", prompt]));
  expect(pairsOf(world)).toEqual([SOL_DEEP, SOL_DEEP, LUNA]);
  for (const { text } of turnsOf(world)) expect(text).toContain("SKILLTEXT");
  expect(world.stateBytes()).not.toContain("SKILLTEXT");
});

test("the classifier sees a skill's text, but no editor's context and no other linked file", async () => {
  const world = await createWorld();
  world.script.isolated = classifierPlans([], "standard");
  world.write(".agents/skills/page/SKILL.md", skillFile("page", "Build a page", "SKILLTEXT"));
  world.write("notes.md", skillFile("notes", "Notes", "OTHERTEXT"));
  const input =
    "# Context\nOPENTAB\n## My request for Codex:\nUse 2 agents. $page [$notes](notes.md)";
  succeeded(await world.tokenx(["route", "--classify"], { input }));
  const [{ text }] = world.requests("isolated");
  expect(text).toContain("SKILLTEXT");
  expect(text).not.toMatch(/OPENTAB|OTHERTEXT/);
});
