import { dayOf, minuteOf } from "../period.ts";

/** In the user's time zone, with the day unless that is today. */
export function clock(at: number, now: number): string {
  const time = minuteOf(at).slice(-5);
  return dayOf(at) === dayOf(now) ? time : `${new Date(at).toDateString().slice(0, 10)} ${time}`;
}

export function duration(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return "under a minute";
  if (hours < 1) return `${minutes} min`;
  return hours < 24
    ? `${hours} h ${minutes % 60} min`
    : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}
