export const ROUTES = ["economy", "standard", "deep"] as const;
export type Route = (typeof ROUTES)[number];

export const FLOORS = [
  "security",
  "architecture",
  "concurrency",
  "destructive",
  "recurrence",
  "root_cause",
] as const;
export type Floor = (typeof FLOORS)[number];

/** The most children that a turn on each route may have. */
export const CHILD_CAPS: Record<Route, number> = { economy: 4, standard: 3, deep: 2 };

export const routeRank = (route: Route): number => ROUTES.indexOf(route);

export const higherRoute = (a: Route, b: Route): Route => (routeRank(a) >= routeRank(b) ? a : b);

export const lowerRoute = (a: Route, b: Route): Route => (routeRank(a) <= routeRank(b) ? a : b);
