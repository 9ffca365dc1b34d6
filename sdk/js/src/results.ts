/** Puts out what a spider's methods yield or return. */

import { crawl } from "./crawl.ts";
import { isAnyHeld } from "./handles.ts";
import type { Later } from "./later.ts";
import { Request } from "./request.ts";

export type Source = Iterator<unknown> | AsyncIterator<unknown>;

export function sourceOf(results: any): Source {
  if (typeof results !== "object" || results === null) return [results].values();
  return results[Symbol.iterator]?.() ?? results[Symbol.asyncIterator]?.() ?? [results].values();
}

function putOut(result: unknown): void {
  if (result instanceof Request) crawl.schedule(result);
  else if (typeof result === "object" && result !== null && !(result instanceof Promise)) crawl.emit(result);
  else if (result != null) throw new TypeError(`a spider yields requests and objects, not ${String(result)}`);
}

/** Says whether more may follow. A batch goes on while the spider holds a request, which would not outlive it. */
export function drain(source: Source, room: number = Infinity): Later<boolean> {
  for (; room > 0 || isAnyHeld(); room--) {
    const next = source.next();
    if (next instanceof Promise) return drainLater(source, next, room);
    if (!take(next)) return false;
  }
  return true;
}

async function drainLater(source: Source, first: Promise<IteratorResult<unknown>>, room: number): Promise<boolean> {
  for (let step = await first; take(step); step = await source.next()) {
    if (--room <= 0 && !isAnyHeld()) return true;
  }
  return false;
}

function take(step: IteratorResult<unknown>): boolean {
  putOut(step.value);
  return !step.done;
}

/** Puts out all that a callback gave. */
export function putOutAll(results: any): Later<unknown> {
  const isMany = typeof results === "object" && (results?.[Symbol.iterator] || results?.[Symbol.asyncIterator]);
  return isMany ? drain(sourceOf(results)) : putOut(results);
}
