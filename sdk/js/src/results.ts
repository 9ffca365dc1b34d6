/** Puts out what a spider's methods yield or return. */

import { crawl } from "./crawl.ts";
import { isAnyHeld } from "./handles.ts";
import { Request } from "./request.ts";

/** Refuses a promise, which nothing would ever settle. */
export function settled<T>(value: T): T {
  if (value instanceof Promise || (value as AsyncIterable<unknown>)?.[Symbol.asyncIterator]) {
    throw new TypeError("a hook cannot be async; remove `async`, and yield a request for what you would wait for");
  }
  return value;
}

export function sourceOf(results: any): Iterator<unknown> {
  return (typeof settled(results) === "object" && results?.[Symbol.iterator]?.()) || [results].values();
}

function putOut(result: unknown): void {
  if (result instanceof Request) crawl.schedule(result);
  else if (typeof result === "object" && result !== null) crawl.emit(settled(result));
  else if (result != null) throw new TypeError(`a spider yields requests and objects, not ${String(result)}`);
}

/** Says whether more may follow. A batch goes on while the spider holds a request, which would not outlive it. */
export function drain(source: Iterator<unknown>, room: number = Infinity): boolean {
  for (; room > 0 || isAnyHeld(); room--) {
    const step = source.next();
    putOut(step.value);
    if (step.done) return false;
  }
  return true;
}
