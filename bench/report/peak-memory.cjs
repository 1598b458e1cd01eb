// Preloaded into the measured process. Threads share it, so only the main one speaks.
if (require("node:worker_threads").isMainThread) {
  process.on("exit", () => console.error(process.resourceUsage().maxRSS));
}
