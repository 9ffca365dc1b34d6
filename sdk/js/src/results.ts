/** Puts out what a spider's methods yield or return. */

import { crawl } from "./crawl.ts";
import { isAnyHeld } from "./handles.ts";
import { Request } from "./request.ts";

const START_BATCH = 256;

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
export async function drain(source: Source, inBatches: boolean = false): Promise<boolean> {
  for (let count = 0; !inBatches || count < START_BATCH || isAnyHeld(); count++) {
    const next = source.next();
    // Awaiting what is no promise would cost a turn of the job queue for each result.
    const step = next instanceof Promise ? await next : next;
    putOut(step.value);
    if (step.done) return false;
  }
  return true;
}
