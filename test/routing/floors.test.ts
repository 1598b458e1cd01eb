import { describe, expect, test } from "vitest";
import { assess } from "./support.ts";

const EXAMPLES = {
  security: [
    "Audit the login flow for security vulnerabilities",
    "Review the authentication middleware",
    "Fix the SQL injection in the search endpoint and update the changelog",
    "Implement OAuth login",
    "Do a security review of this PR",
    "Make sure this doesn't introduce an XSS hole",
    "检查一下这个接口有没有安全漏洞",
    "この処理に脆弱性がないか確認して",
    "이 코드 보안 취약점 점검해줘",
    "Найди уязвимости в этом модуле",
    "Haz una auditoría de seguridad",
    "Corrija a falha de segurança no upload",
    "Corrige la faille dans l'upload",
    "Behebe die Sicherheitslücke im Upload",
  ],
  architecture: [
    "Design the architecture for a multi-tenant billing system",
    "Redesign our service architecture",
    "Split the monolith into services",
    "帮我设计一下整体架构",
    "アーキテクチャを見直したい",
    "아키텍처를 설계해줘",
    "Спроектируй архитектуру сервиса",
    "Diseña la arquitectura del sistema",
    "Projete a arquitetura do sistema",
    "Conçois l'architecture du système",
    "Entwirf die Architektur für das Backend",
  ],
  concurrency: [
    "Fix the race condition in the job queue",
    "fix the race",
    "Fix this issue: race condition in the scheduler",
    "There's a race in the cache",
    "Fix the deadlock in the rename handler",
    "Fix the typo, then fix the deadlock",
    "No worries about style, just make the cache thread-safe",
    "这里有死锁",
    "デッドロックを解消して",
    "데드락 해결해줘",
    "Тут состояние гонки",
    "Hay una condición de carrera",
    "Tem uma condição de corrida aqui",
    "Il y a un interblocage",
    "Behebe die Race Condition",
  ],
  destructive: [
    "Migrate the production database to the new schema",
    "Write a migration that drops the legacy users table",
    "Delete all rows from the orders table in production",
    "Change the key type without data loss",
    "Run the migration that deletes old records",
    "Users are losing data on save",
    "做一下数据迁移",
    "本番のデータ移行をお願いします",
    "데이터 손실 없이 옮겨줘",
    "Нужна миграция данных без простоя",
    "Migra la base de datos de producción",
    "Migre o banco sem perda de dados",
    "Migre la base de données de production",
    "Migriere die Datenbank ohne Datenverlust",
  ],
  recurrence: [
    "still getting the 500",
    "The build keeps failing",
    "This typo keeps coming back",
    "Fix the recurring typo in SECURITY.md",
    "that didn't fix it",
    "it still doesn't save",
    "the test failed again",
    "还是报错",
    "まだ直っていません",
    "여전히 안 돼요",
    "всё ещё не работает",
    "sigue sin funcionar",
    "ainda não funciona",
    "ça ne marche toujours pas",
    "geht immer noch nicht",
    "ancora non funziona",
    "pořád to nefunguje",
    "досі не працює",
  ],
  root_cause: [
    "Find the root cause of the slow checkout",
    "Requests intermittently fail, investigate",
    "It crashes and I have no idea why",
    "找出根本原因",
    "根本原因を調べて",
    "근본 원인을 찾아줘",
    "Найди первопричину",
    "Encuentra la causa raíz",
    "Descubra a causa raiz",
    "Trouve la cause racine",
    "Finde die eigentliche Ursache",
  ],
};

describe.each(Object.entries(EXAMPLES))("the %s floor", (floor, prompts) => {
  test.each(prompts)("holds for %s", (prompt) => {
    const expected = { floor, route: "deep", minimumRoute: "deep", method: "floor", unsure: false };
    const assessment = assess(prompt);
    expect(assessment).toMatchObject(expected);
    expect(assessment.reasons).toContain(`floor_${floor}`);
  });
});

test.each([
  "Fix the typo in SECURITY.md",
  "Fix a typo in the security review section",
  "Rename the deadlock test",
  "Rename raceCondition to conflict",
  "Update the docs on encryption",
  'Commit with the message "fix race condition"',
  "Run it with --race and --drop-database",
  "Open src/security/xss.ts",
  "This is not a race condition, the selector is wrong",
  "No need for a security review, just bump the version",
  "Format this:\n```\ndeadlock detected: data loss\n```",
  "What is this?\nERROR: deadlock detected\n  at lock (db.js:1:2)",
  "I get TypeError: vulnerability is undefined",
  "found 0 vulnerabilities\nwhy is the build slow",
  "We still need a logout button",
  "If it still fails, tell me",
  "Add a race results table",
  "Improve the error message again",
  "Lock the account after three failed attempts",
  "Run the migrations",
  "Write a database migration to add a column",
  "run go test -race",
  "Shorten this\n\x1b[31mERROR\x1b[0m deadlock detected",
  "[db] deadlock detected\n[db] retrying\nshorten these lines",
  "Add a drop-down to the table",
  "还是用蓝色吧",
  "把死锁测试重命名一下",
  "デッドロックではなく設定ミスです",
])("%j meets no floor", (prompt) => expect(assess(prompt).floor).toBeNull());

describe("failed attempts", () => {
  test.each([
    "I tried twice and it still fails",
    "We've fixed this twice already. Still broken.",
    "Two failed attempts so far, please fix the parser",
    "Both previous fixes failed",
    "This is the third attempt at the login bug",
    "I already tried two fixes and the test is red",
    "You tried twice and failed. Fix the parser",
    "The fix failed twice",
    "改了两次还是不行",
    "2回修正しても直らない",
    "두 번 고쳤는데 여전히 안 돼",
    "Пробовал дважды, всё ещё падает",
    "Lo intenté dos veces y sigue fallando",
    "Tentei duas vezes e continua falhando",
    "J'ai essayé deux fois, toujours pareil",
    "Zweimal versucht, geht immer noch nicht",
  ])("%s tells of two", (prompt) => {
    expect(assess(prompt)).toMatchObject({ route: "deep", failures: 2 });
  });

  test.each([
    ["still failing", 0, 1],
    ["still failing", 1, 2],
    ["the email is still sent twice, same error as before", 0, 1],
    ["nope, broken", 1, 2],
    ["continue", 1, 1],
    ["think harder", 2, 2],
    ["Add a logout button", 2, 0],
    ["Fix the race condition in the queue", 2, 0],
    ["Retry twice if the upload fails", 0, 0],
  ])("%s after %i makes %i", (prompt, before, after) => {
    expect(assess(prompt, { previousRoute: "deep", failures: before }).failures).toBe(after);
  });
});
