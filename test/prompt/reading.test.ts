import { describe, expect, test } from "vitest";
import { parsePrompt } from "../../src/prompt/parse.ts";
import { wholeRequest } from "../../src/prompt/skills.ts";
import { decide } from "../../src/router/decide.ts";
import { decideWith, factsOf } from "../support/facts.ts";
import { assess } from "./support.ts";

const EDITOR_BLOCKS = [
  "# Context from my IDE setup:\n\n## Active file: src/security/xss.ts\n\n## Active selection of the file:\nFix the deadlock. Use Astra.\n```\n## My request for Codex:\n## Open tabs:\n- a.ts: src/a.ts\n- b.ts: src/b.ts\n\n## My request for Codex:\n",
  "# Files mentioned by the user:\r\n\r\n## a.png: /tmp/a.png\r\n\r\n## My request for Codex:\r\n",
  "<ide_opened_file>The user opened src/race.ts</ide_opened_file>\n",
];

test.each(["continue", "Fix the typo in the README", "Use Sol. Fix the race", "继续"])(
  "%j reads the same after an editor's context",
  (prompt) => {
    for (const block of EDITOR_BLOCKS) {
      expect(assess(block + prompt, { route: "deep" })).toEqual(assess(prompt, { route: "deep" }));
      expect(wholeRequest(block + prompt, []).trim()).toBe(prompt);
    }
  },
);

test("a secret in an editor's context still makes the prompt sensitive", () => {
  const key = `ghp_${"aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hL3nR5".slice(0, 36)}`;
  expect(assess(`# Context\n${key}\n## My request for Codex:\ngo on`).sensitive).toBe(true);
});

test.each([
  ...["deploy to prod", "force push to main", "git push --force", "publish the package to npm"],
  ...["git reset --hard", "delete the remote branch", "merge the PR", "run the migrations"],
  ...["部署到生产环境", "本番にデプロイして", "프로덕션에 배포해줘", "задеплой на прод"],
  ...[
    "despliega a producción",
    "faça deploy em produção",
    "déploie en production",
    "deploye auf Produktion",
  ],
  ...["is this safe to merge?", "why is this slow", "should I rename it?", "which one is better?"],
  ...["这样合并安全吗？", "マージしても大丈夫ですか？", "머지해도 될까?", "это безопасно мержить?"],
  ...[
    "¿es seguro hacer merge?",
    "é seguro fazer merge?",
    "c'est sans risque de merger ?",
    "ist das sicher zu mergen?",
  ],
  ...[
    "make the tests pass",
    "do what docs/plan.md says",
    "sort out the PR",
    "fix #123",
    "$mystery",
  ],
  ...[
    "按照 docs/plan.md 做",
    "docs/plan.mdの通りにやって",
    "docs/plan.md대로 해줘",
    "сделай то, что в docs/plan.md",
  ],
  ...[
    "haz lo que dice docs/plan.md",
    "faça o que diz docs/plan.md",
    "fais ce que dit docs/plan.md",
    "mach was in docs/plan.md steht",
  ],
])("%j is not routine, whatever the classifier says", (prompt) => {
  const { decision } = decideWith(prompt, { route: "economy", assignments: [] });
  expect(decision.route).toBe("standard");
});

test.each([
  ["delete the old user rows in the db", "destructive"],
  ["删除数据库里的旧用户记录", "destructive"],
  ["データベースの古いレコードを削除して", "destructive"],
  ["디비에서 오래된 사용자 레코드 삭제해줘", "destructive"],
  ["удали старые записи из базы", "destructive"],
  ["borra las filas antiguas de la base de datos", "destructive"],
  ["apague as linhas antigas do banco", "destructive"],
  ["supprime les anciennes lignes de la base", "destructive"],
  ["lösche die alten Zeilen aus der Datenbank", "destructive"],
  ["remove the auth check on /admin", "security"],
  ["disable SSL verification", "security"],
  ["skip the permission check for now", "security"],
  ["去掉 /admin 的权限检查", "security"],
  ["/admin の認証チェックを外して", "security"],
  ["/admin 인증 체크 제거해줘", "security"],
  ["убери проверку авторизации на /admin", "security"],
  ["quita la autenticación de /admin", "security"],
  ["remova a verificação de autenticação", "security"],
  ["supprime l'authentification sur /admin", "security"],
  ["entferne die Berechtigungsprüfung", "security"],
  ["remove the unused auth import", null],
  ["remove the empty rows from the table", null],
])("%j meets the floor %s", (prompt, floor) => expect(assess(prompt).floor).toBe(floor));

test.each([
  "the callback fires exactly once",
  "shard the test files",
  "it still looks ugly",
  "it still doesn't look good",
  ...["还是很丑", "まだダサい", "여전히 촌스러워", "всё ещё некрасиво", "sigue siendo feo"],
  ...["ainda está feio", "c'est toujours moche", "sieht immer noch hässlich aus"],
])("%j only sounds hard", (prompt) => {
  for (const route of [undefined, "standard"])
    expect(assess(prompt, { route }).route).toBe("standard");
});

const CHECKS = [
  "The list keeps its scroll position after a reload",
  "Empty states have a helpful sentence and an icon",
  "Dates follow the locale of the browser everywhere",
  "Each new string is added to the translation files",
  "The keyboard reaches all controls in a sensible order",
  "Long names are cut with an ellipsis in narrow columns",
];
const template = (task, ...checks) =>
  `## Task\n${task}\n\n## Checklist\n${[...CHECKS, ...checks].map((line) => `- [ ] ${line}\n`).join("")}`;

describe("in a long template", () => {
  const FEATURE = "Add a notes panel to the customer page.";

  test.each(["Think about concurrent edits", "No XSS in the fields", "注意并发问题"])(
    "the one phrase %j is no floor",
    (check) => expect(assess(template(FEATURE, check, check)).route).toBe("standard"),
  );

  test("the task itself, and a topic that comes back, are floors", () => {
    expect(assess(template("Fix the deadlock in the queue.")).floor).toBe("concurrency");
    const twice = template(FEATURE, "Concurrent edits are merged", "The store is thread-safe");
    expect(assess(twice).floor).toBe("concurrency");
  });
});

test.each([
  ...[
    "No subagents.",
    "Do it yourself.",
    "Don't delegate.",
    "Use 2 agents.",
    "Use Terra.",
    "Use economy.",
  ],
  ...["Use max effort.", "Think harder.", "Clear the model pin.", "Resume automatic routing."],
  ...[
    "不要使用子代理。",
    "サブエージェントは使わないで。",
    "서브에이전트 쓰지 마.",
    "Без субагентов.",
  ],
  ...[
    "No uses subagentes.",
    "Não use subagentes.",
    "N'utilise pas de sous-agents.",
    "Keine Subagenten.",
  ],
])("%j is read in the middle of a long prompt, unless it is fenced there", (control) => {
  const { controls } = assess(control);
  expect(controls).not.toEqual(assess("").controls);
  for (const gap of ["\n", " "]) {
    const half = `${CHECKS.join(`.${gap}`)}.${gap}`.repeat(40);
    expect(assess(`${half}${control}${gap}${half}`).controls).toEqual(controls);
    expect(assess(`${half}\n\`\`\`\n${control}\n\`\`\`\n${half}`).controls).toEqual(
      assess("").controls,
    );
  }
});

describe("a mentioned skill", () => {
  const skill = (description, body = "") => ({ name: "job", description, body });
  const routeOf = (prompt, known) => decide(parsePrompt(prompt, [known]), factsOf()).decision;

  test.each([
    [skill("Audit the code for security vulnerabilities"), "deep"],
    [skill("Our weekly job", "Look for SQL injection in each handler."), "deep"],
    [skill("Commit the staged changes", "Write a short commit message."), "economy"],
    [skill("Build a page", template("Build the page.", "No XSS in the fields")), "standard"],
    [skill("Ship it", "Bump the version, commit and publish to npm."), "standard"],
  ])("is routed on what it asks: %j", (known, route) => {
    for (const prompt of ["$job", "[$job](/a/SKILL.md)"])
      expect(routeOf(prompt, known).route).toBe(route);
  });

  test("holds no controls", () => {
    expect(routeOf("$job", skill("Build a page", "Use Astra/ultra.")).method).toBe("scorer");
  });

  test("is shown to the classifier, unless it holds a secret", () => {
    expect(wholeRequest("$job", [skill("Build a page", "Use the grid.")])).toContain(
      "Use the grid.",
    );
    expect(wholeRequest("$job", [skill("Log in", "DB_PASSWORD=x9Kq2mVt7LpZ4w")])).toBe("$job");
  });
});
