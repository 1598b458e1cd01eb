export * as resident from "../hooks/resident.ts";

/** Loaded on demand, because `tokenx hook` wants only the handlers above. */
export const serve = async (): Promise<void> => (await import("../mcp/server.ts")).runServer();
