// Preloaded into the relay, so that a recorded rest of hours takes no time.
const { readFileSync } = require("node:fs");

const realNow = Date.now;
Date.now = () => realNow() + Number(readFileSync(process.env.TOKENX_BENCH_CLOCK, "utf8"));
