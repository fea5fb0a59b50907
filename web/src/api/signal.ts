import { useSyncExternalStore } from "react";

/** A value kept outside React. Components that `use` it render again when it is set. */
export function signal<T>(value: T) {
  const listeners = new Set<() => void>();
  const get = () => value;
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };

  return {
    get,
    use: () => useSyncExternalStore(subscribe, get),
    set(next: T) {
      value = next;
      for (const listener of listeners) listener();
    },
  };
}
