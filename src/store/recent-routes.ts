import type { Route } from "../domain/routes.ts";
import type { Store } from "./store.ts";

export const RECENT_TURNS = 8;

export const recentRoutes = (store: Store, sessionId: string): Route[] =>
  store
    .sql<{ route: Route }>("SELECT route FROM turns WHERE session = ? ORDER BY id DESC LIMIT ?")
    .all(store.key(sessionId), RECENT_TURNS)
    .map(({ route }) => route);
