import type { Store } from "../store/store.ts";

export const explainAdvisor = (_store: Store, _sessionId: string): string[] => [];
