/** People write at the start and the end of a long prompt; what lies between is mostly pasted. */
const EDGE_CHARS = 8000;
const LONG_LINE = 1000;

/** Each control holds one of these, in every control language. */
const CONTROL_STEMS = [
  "luna|terra|\\bsol\\b|astra|gpt|/(?:low|medium|x?high|max|ultra)|mod[eè]l|\\bpin|rout|enrut|rote|rutea",
  "econ[oó]m|économ|standard|estándar|padr[aã]o|deep|profun|profond",
  "agent|worker|trabajador|d[eé]l[eè]g|yourself|alone|solo|your own|hand |farm |selbst|selber|allein|hazlo|sozinho|mesmo|m[eê]me|seul",
  "think|reason|effort|xhigh|redo|retry|piens|piéns|pens[ae]|r[eé]fl[eé]ch|denk|aufwand|esfuerzo|esfor[cç]o|razona|racioc|raisonn",
  "агент|воркер|делег|сам|модел|маршрут|режим|эконом|стандарт|глубок|дума|усили|рассужд",
  "代理|智能体|委|分派|自己|亲自|模型|模式|路由|经济|标准|深度|思考|想|推理",
  "エージェント|ワーカー|自分で|モデル|モード|ルーティング|エコノミー|スタンダード|ディープ|考え|推論",
  "에이전트|워커|직접|혼자|모델|모드|라우팅|이코노미|스탠다드|딥|생각|추론",
];
/** A line that may hold a control, or may start a diff or someone else's text. */
const MATTERS = new RegExp(`${CONTROL_STEMS.join("|")}|[:：]\\s*$|^diff --git |^@@ `, "i");

/** The start and the end of a long text, and from between them whatever may be a control. */
export function skim(text: string): string {
  return keepMattering(text, /(?<=\n)/, (line) =>
    line.length > LONG_LINE ? keepMattering(line, /(?<=[.!?] |[。！？])/, edges) : line,
  );
}

/** The start and the end of a long text, cut at line ends where there are any. */
export function edges(text: string): string {
  if (text.length <= 2 * EDGE_CHARS) return text;
  const tail = text.slice(-EDGE_CHARS);
  const firstBreak = tail.trimEnd().indexOf("\n");
  return `${text.slice(0, EDGE_CHARS)}\n${tail.slice(firstBreak + 1)}`;
}

function keepMattering(text: string, cut: RegExp, shorten: (piece: string) => string): string {
  if (text.length <= 2 * EDGE_CHARS) return text;
  if (!MATTERS.test(text.slice(EDGE_CHARS - LONG_LINE, LONG_LINE - EDGE_CHARS))) return edges(text);
  const seen = new Set<string>();
  let [kept, start] = ["", 0];
  for (const piece of text.split(cut)) {
    const atEdge = start < EDGE_CHARS || start + piece.length > text.length - EDGE_CHARS;
    const matters = !atEdge && !seen.has(piece) && MATTERS.test(piece);
    if (matters) seen.add(piece);
    if (atEdge || matters) kept += shorten(piece);
    start += piece.length;
  }
  return kept;
}
