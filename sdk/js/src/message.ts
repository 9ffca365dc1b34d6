import type * as http from "crawlbox:plugin/http@0.1.0";
import { split } from "crawlbox:plugin/urls@0.1.0";

import { Handle } from "./handles.ts";
import { type Bytes, toBytes, toText } from "./values.ts";

/** The headers of a request or response, with the methods of the Fetch standard's. */
export class Headers implements Iterable<[string, string]> {
  readonly #handle: Handle<http.Message>;

  constructor(handle: Handle<http.Message>) {
    this.#handle = handle;
  }

  /** The first value. */
  get(name: string): string | null {
    return toText(this.#handle.use().header(name));
  }

  has(name: string): boolean {
    return this.#handle.use().header(name) !== null;
  }

  /** Replaces all values of that name. */
  set(name: string, value: Bytes): void {
    this.#handle.use().setHeader(name, toBytes(value));
  }

  append(name: string, value: Bytes): void {
    this.#handle.use().addHeader(name, toBytes(value));
  }

  delete(name: string): void {
    this.#handle.use().removeHeader(name);
  }

  *[Symbol.iterator](): Iterator<[string, string]> {
    for (const { name, value } of this.#handle.use().headers()) yield [name, toText(value) ?? ""];
  }
}

/** What requests and responses share. */
export class Message<T extends http.Message> {
  /** @internal */
  readonly handle: Handle<T>;

  constructor(resource: T) {
    this.handle = new Handle(resource);
  }

  get url(): string {
    return this.handle.use().url();
  }

  /** The URL's path. It is much faster than `new URL(url).pathname`. */
  get path(): string {
    return split(this.url).path;
  }

  get headers(): Headers {
    return new Headers(this.handle);
  }

  get body(): Uint8Array {
    return this.handle.use().body();
  }

  set body(body: Bytes) {
    this.handle.use().setBody(toBytes(body));
  }
}
