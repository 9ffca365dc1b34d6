/** Drops the host's handles when a hook returns, even those that the plugin still refers to. */

const held = new Set<Handle<object>>();

/** Something in the host that lives until the hook returns. */
export class Handle<T extends object> {
  #resource: T | undefined;

  constructor(resource: T) {
    this.#resource = resource;
    held.add(this);
  }

  get isAlive(): boolean {
    return this.#resource !== undefined;
  }

  use(): T {
    if (this.#resource !== undefined) return this.#resource;
    throw new Error(
      "this request, response or page was already scheduled or belongs to an earlier hook; keep its values instead",
    );
  }

  /** Hands it over to the host. */
  give(): T {
    const resource = this.use();
    this.#resource = undefined;
    held.delete(this);
    return resource;
  }
}

export function isAnyHeld(): boolean {
  return held.size > 0;
}

export function dropHeld(): void {
  for (const handle of held) (handle.give() as Disposable)[Symbol.dispose]();
}
