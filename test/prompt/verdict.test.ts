import { describe, expect, test } from "vitest";
import { parsePrompt } from "../../src/prompt/parse.ts";
import { judge } from "../../src/prompt/scorer/verdict.ts";

const FIRST = { answered: false, failures: 0 };
const within = (route) => ({ answered: true, route, failures: 0 });
/** The score is given, so that the bars are tested apart from the trained weights. */
const kindAt = (deep, prompt, thread, economy = 0) =>
  judge(
    { deep, economy, standard: 1 - deep - economy, followup: 0, familiarity: 1 },
    parsePrompt(prompt),
    thread,
  ).kind;

describe("talk about a design", () => {
  const STORY =
    "Our couriers spend half the day in basements with no signal, and they mark parcels as delivered on paper and type them in at night. I would like the phone to hold their work until they are outside.";
  const ASK = "Which approach would suit a team as small as ours?";

  test.each([
    `${STORY} ${ASK}`,
    "Наши курьеры полдня проводят в подвалах без связи, отмечают посылки на бумаге и вечером вносят их вручную. Хочется, чтобы телефон хранил их работу, пока они не выйдут на улицу, а диспетчер видел, кто где находится. Какой подход тут подойдёт такой маленькой команде, как наша?",
    "Nuestros repartidores pasan medio día en sótanos sin señal, apuntan los paquetes en papel y los pasan a mano por la noche. Me gustaría que el teléfono guardara su trabajo hasta que salgan a la calle. ¿Qué enfoque le conviene a un equipo tan pequeño como el nuestro?",
    "我们的快递员半天都待在没有信号的地下室里，只能先把包裹记在纸上，晚上回到站点再一条一条手动录入。我希望手机能先把他们的工作存下来，等走到外面再传给调度员。像我们这么小的团队，这一块应该怎么设计？",
  ])("is deep on a modest score, on any turn: %j", (prompt) => {
    for (const thread of [FIRST, within("standard")]) {
      expect(kindAt(0.3, prompt, thread)).toBe("deep");
      expect(kindAt(0.2, prompt, thread)).toBe("standard");
    }
  });

  test.each([
    ["is short", ASK],
    ["gives an order", `${STORY} Add a queue, with the approach of the photo upload.`],
    ["comes with pasted text", `${STORY} ${ASK}\n\`\`\`\nparcels: 12\n\`\`\``],
    ["names no design", `${STORY} I think the drivers would like that a lot.`],
  ])("needs the usual score when it %s", (_, prompt) =>
    expect(kindAt(0.3, prompt, FIRST)).toBe("standard"),
  );
});

describe("a pasted log", () => {
  const LOG = "\n```\nexport finished: 0 rows written\n```";

  test.each(["The export looks stale", "The export prints a token", "Here is the export"])(
    "takes a high score to make %j deep",
    (words) => {
      expect(kindAt(0.8, words, FIRST)).toBe("deep");
      expect(kindAt(0.8, words + LOG, FIRST)).toBe("standard");
      expect(kindAt(0.8, words + LOG, within("standard"))).toBe("standard");
      expect(kindAt(0.9, words + LOG, FIRST)).toBe("deep");
    },
  );

  test.each(["The export is still empty", "The export is intermittently empty"])(
    "leaves the bar where it is for %j",
    (words) => expect(kindAt(0.6, words + LOG, FIRST)).toBe("deep"),
  );
});

test.each([
  "Could two depots end up with one parcel on both of their lists at the end of a day?",
  "Могут ли два склада в конце дня получить одну посылку сразу в оба списка?",
  "两个站点会不会在一天结束时都把一个包裹列在自己的清单上？",
])("a question that sounds hard goes on with a deep task: %j", (question) => {
  expect(kindAt(0.3, question, within("deep"))).toBe("followup");
  expect(kindAt(0.1, question, within("deep"))).toBe("standard");
  expect(kindAt(0.3, question, within("deep"), 0.6)).toBe("standard");
  expect(kindAt(0.3, question, within("standard"))).toBe("standard");
});
