import { serve } from "../mcp/server.ts";

void serve();
