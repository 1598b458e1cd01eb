import { describe, expect, test } from "vitest";
import { latestTurns, recordTurn, replaceOpenTask } from "../../src/store/turns.ts";
import { decideThread, decideWith, pairsOfThread } from "../support/facts.ts";
import { withStore } from "../support/store.ts";

const TYPO = "Fix the typo in the README.";
const FEATURE = "Add pagination to the orders API and update the client and the tests";
const DEADLOCK = "Fix the deadlock between the workers";
const FAILED = "I'm still getting the same error.";
const [LUNA, DEEP, MAX] = ["luna/medium", "sol/xhigh", "sol/max"];
const last = (...prompts) => pairsOfThread(...prompts).at(-1);

describe("the open task", () => {
  test.each([
    "which file is that in?",
    "where is the config loaded?",
    "is this safe to merge?",
    "commit and push",
    "deploy to staging",
    TYPO,
    "那个在哪个文件里？",
    "それはどのファイルにありますか？",
    "그건 어느 파일에 있어?",
    "в каком это файле?",
    "¿en qué archivo está eso?",
    "em qual arquivo está isso?",
    "c'est dans quel fichier ?",
    "in welcher Datei ist das?",
  ])("outlasts %j", (aside) => expect(last(DEADLOCK, aside, "ok go ahead")).toBe(DEEP));

  test("is replaced by a new task, and a chore opens one only where none is open", () => {
    expect(pairsOfThread(DEADLOCK, TYPO, FEATURE, "继续")).toEqual([
      DEEP,
      LUNA,
      "standard",
      "standard",
    ]);
    expect(pairsOfThread(TYPO, "continue")).toEqual([LUNA, LUNA]);
  });

  test("counts failed attempts across chores, until a new task", () => {
    const pairs = pairsOfThread(FAILED, TYPO, FAILED, "continue", FEATURE, FAILED);
    expect(pairs).toEqual([DEEP, LUNA, MAX, MAX, "standard", DEEP]);
  });

  test("gets its floor back after a one-turn choice, and does not keep 'think harder'", () => {
    expect(pairsOfThread(DEADLOCK, "use Luna", "go on")).toEqual([DEEP, LUNA, DEEP]);
    expect(pairsOfThread(`${DEADLOCK}. Think harder.`, "go on")).toEqual([MAX, DEEP]);
  });

  test.each([
    "why?",
    "what does that do?",
    "is it used anywhere else?",
    "and the other one?",
    "do those too",
    "1. yes\n2. keep the old name\n3. no",
    "1) postgres 2) the second one",
    "1a 2b",
    "那些也改",
    "残りもお願い",
    "나머지도 해줘",
    "остальные тоже",
    "haz esos también",
    "faça esses também",
    "fais les autres aussi",
    "mach die anderen auch",
  ])("goes on with %j", (prompt) => {
    expect([last(DEADLOCK, prompt), last(FEATURE, prompt)]).toEqual([DEEP, "standard"]);
  });

  test.each(["what does this function do?", "you forgot a typo in the README, fix the typo"])(
    "is not taken for granted by %j as a thread's first prompt",
    (prompt) => {
      const current = { model: "gpt-6.3-astra", effort: "max" };
      expect(decideThread([prompt], { current })).toEqual(decideThread([prompt]));
    },
  );

  test("is replaced by a numbered list of new work", () => {
    const list = "1. Add a logout button to the header\n2. Implement CSV export for the reports";
    expect(last(DEADLOCK, list)).toBe("standard");
  });

  test.each([
    "thanks, that worked",
    "that worked, thx. now bump the version",
    "It works now! Commit and push",
    "perfect that fixed it",
    "谢谢，现在可以了",
    "ありがとう、直りました",
    "고마워, 이제 잘 돼",
    "спасибо, заработало",
    "gracias, ya funciona",
    "obrigado, funcionou",
    "merci, ça a marché",
    "danke, das hat funktioniert",
  ])("is closed by %j, with its failures", (prompt) => {
    expect(pairsOfThread(FAILED, FAILED, prompt, FAILED)).toEqual([DEEP, MAX, LUNA, DEEP]);
    expect(decideThread([DEADLOCK, prompt])[1].openTask).toBeUndefined();
  });

  test.each(["that worked, continue", `that worked. ${FEATURE}`])(
    "gives way to ordinary work in %j",
    (prompt) => expect(last(FAILED, FAILED, prompt)).toBe("standard"),
  );

  test.each([
    "that worked?",
    "if that worked, commit it",
    "it works locally but fails in CI",
    "that worked, but only once",
    "I don't think that worked",
    "make sure it works",
    "das hat nicht funktioniert",
    "не сработало",
    "no funcionó",
    "可以了吗",
  ])("is not closed by %j", (prompt) => {
    expect(decideThread([DEADLOCK, prompt])[1].reasons).not.toContain("task_closed");
  });

  test("is stored with its turn, where a step within the turn can raise it", () => {
    const [decision] = decideThread([TYPO]);
    const turn = { sessionId: "thread", turnId: "turn" };
    const pair = { model: "gpt-6.2-sol", effort: "high" };
    withStore((store) => {
      recordTurn(store, turn, decision, true);
      expect(latestTurns(store, "thread", 1)[0].openTask).toEqual(decision.openTask);
      replaceOpenTask(store, turn, { ...decision.openTask, route: "standard", pair });
      const recent = latestTurns(store, "thread", 1);
      expect(decideWith("go on", undefined, { recent }).decision.pair).toEqual(pair);
    });
  });
});

describe("a complaint", () => {
  test.each([
    "why is your answer so bad?",
    "is that really the best you can do?",
    "what kind of useless answer is that?",
    "that's wrong",
    "you missed the other typo in the README",
    "are you sure?",
    "it still looks ugly",
    "你的回答怎么这么差？",
    "なんでこんなひどい回答なの？",
    "답변이 왜 이렇게 별로야?",
    "почему такой плохой ответ?",
    "¿por qué tu respuesta es tan mala?",
    "por que sua resposta é tão ruim?",
    "pourquoi ta réponse est si mauvaise ?",
    "warum ist deine Antwort so schlecht?",
  ])("such as %j runs neither on economy nor below its answer", (prompt) => {
    expect(last(TYPO, prompt)).toBe("standard");
    expect(last(DEADLOCK, prompt)).toBe(DEEP);
    expect(last(`Use max effort. ${FEATURE}`, prompt)).toBe(MAX);
  });

  test("about a model that no route uses runs on the deep model at that effort", () => {
    expect(last(`Use Astra/ultra. ${FEATURE}`, "that's wrong")).toBe(MAX);
  });
});

describe("an effort alone", () => {
  test.each([
    ["use max effort on this", MAX],
    ["use xhigh and redo it", DEEP],
    ["redo it with high reasoning", "sol/high"],
    ["redo it at high", "sol/high"],
    ["Max effort, please", MAX],
    ["set the reasoning effort to high", "sol/high"],
    ["review the parser with high reasoning", "sol/high"],
    ["Use high effort to fix the parser", "sol/high"],
    ["Use Terra. Use high effort.", "terra/high"],
    [`Use low effort. ${TYPO}`, "luna/low"],
    ["用最高推理强度重做", MAX],
    ["最大の推論でやり直して", MAX],
    ["최대 추론으로 다시 해줘", MAX],
    ["переделай с высоким уровнем рассуждений", "sol/high"],
    ["используй максимальное усилие", MAX],
    ["rehazlo con esfuerzo alto", "sol/high"],
    ["use esforço máximo", MAX],
    ["refais-le avec un effort élevé", "sol/high"],
    ["Nutze maximalen Aufwand", MAX],
    ["usa xhigh", DEEP],
  ])("in %j gives %s", (prompt, pair) => expect(last(TYPO, prompt)).toBe(pair));

  test("for the thread is a pin", () => {
    expect(pairsOfThread("Use high effort from now on", TYPO)).toEqual(["sol/high", "sol/high"]);
  });

  test.each([
    "don't use max effort",
    "use high",
    "low effort",
    "Effort: high",
    "list the tickets with low effort",
    "use high effort for the summaries",
    "use high contrast",
    "use max width",
    "the agent should use high reasoning",
    "Add a tip: use max effort",
    'Explain "use max effort"',
  ])("is not read in %j", (prompt) => {
    expect(decideThread([prompt])[0].method).not.toMatch(/control|pin/);
  });
});
