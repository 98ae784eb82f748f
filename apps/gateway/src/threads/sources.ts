// Compiled rules cannot cross between threads. Their sources cross printed, and a worker compiles each once.
import { LRUCache } from 'lru-cache';
import { parseJson, stringifyJson } from '#json';

const printedSources = new WeakMap<object, string>();

export function printSource(source: object): string {
  const printed = printedSources.get(source) ?? stringifyJson(source);
  printedSources.set(source, printed);
  return printed;
}

export function compilingOnce<Compiled extends object>(
  compile: (source: never) => Compiled,
): (printed: string) => Compiled {
  const cache = new LRUCache<string, Compiled>({
    max: 16,
    memoMethod: (printed) => compile(parseJson(printed, Infinity) as never),
  });
  return (printed) => cache.memo(printed);
}
