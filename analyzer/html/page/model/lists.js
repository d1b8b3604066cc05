// Small tools for lists.

/** @template T @template K @param {Iterable<T>} items @param {(item: T) => K} keyOf @returns {Map<K, T[]>} */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item), group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** @template T @param {Iterable<T>} items @param {(item: T) => number} valueOf */
export function sumOf(items, valueOf) {
  let sum = 0;
  for (const item of items) sum += valueOf(item);
  return sum;
}

/** @template T @param {Iterable<T>} items @param {(item: T) => number} valueOf @returns {T | undefined} */
export function largestOf(items, valueOf) {
  let best, most = -Infinity;
  for (const item of items) if (valueOf(item) > most) [best, most] = [item, valueOf(item)];
  return best;
}

/** @typedef {{from: number, to: number}} Stretch */

/** The index of the first stretch that ends after `time`. @param {Stretch[]} stretches In order. @param {number} time */
export function seek(stretches, time) {
  let low = 0, high = stretches.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (stretches[middle].to <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @template {Stretch} T @param {T[]} stretches @param {number} time @returns {T | undefined} */
export function stretchAt(stretches, time) {
  const stretch = stretches[seek(stretches, time)];
  return stretch?.from <= time ? stretch : undefined;
}

/** Those that lie in a span, or reach into it. @template {Stretch} T @param {T[]} stretches @param {number[]} span */
export function within(stretches, [from, to]) {
  let end = seek(stretches, to);
  if (stretches[end]?.from < to) end++;
  return stretches.slice(seek(stretches, from), end);
}

/** @param {Stretch} stretch @param {number[]} span */
export function overlap(stretch, [from, to]) {
  return Math.max(Math.min(stretch.to, to) - Math.max(stretch.from, from), 0);
}

/** Keeps the last result for as long as the arguments stay equal. @template {any[]} A @template R @param {(...args: A) => R} compute */
export function remembering(compute) {
  /** @type {{key: string, result: R} | undefined} */
  let last;
  return (/** @type {A} */ ...args) => {
    const key = JSON.stringify(args);
    if (last?.key !== key) last = { key, result: compute(...args) };
    return last.result;
  };
}
