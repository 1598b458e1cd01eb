/** What the plan's meter added. */
export const QUOTA_REASONS = {
  effort_paced: "The effort is lowered to make your quota last.",
  quota_short: "Your quota is running short, so higher efforts and agents come only if you ask.",
  after_reset: "The turn went on by itself after your usage limit was reset.",
} as const;
