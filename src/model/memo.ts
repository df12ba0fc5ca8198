/** Remembers what `derive` gives for an immutable object, for as long as that object lives. */
export function perObject<K extends object, V>(derive: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => {
    if (!known.has(key)) known.set(key, derive(key));
    return known.get(key)!;
  };
}

/** The value under `key`, which `make` gives the first time. */
export function remembered<K, V>(known: Map<K, V>, key: K, make: () => V): V {
  if (!known.has(key)) known.set(key, make());
  return known.get(key)!;
}

/** Makes the value on the first call. */
export function once<Value>(make: () => Value): () => Value {
  let known: Value | undefined;
  return () => (known ??= make());
}
