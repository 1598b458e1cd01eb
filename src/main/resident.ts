export { onResidentEvent } from "../hooks/resident.ts";
