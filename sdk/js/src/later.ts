/** Hooks may be async, but promises are slow in this engine, so a hook that is not pays for none. */

export type Later<T> = T | Promise<T>;

export function after<T, R>(value: Later<T>, next: (value: T) => Later<R>): Later<R> {
  return value instanceof Promise ? value.then(next) : next(value);
}
