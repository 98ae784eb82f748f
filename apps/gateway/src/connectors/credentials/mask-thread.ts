import { type Json, parseJson, stringifyJson } from '#json';
import { maskLiterals, mayHoldLiterals, WeakSecret } from '#redaction';
import { parseJsonYielding } from '#runtime';
import { resultThreads } from '../../threads/threads.ts';

interface Job {
  printed: string;
  literals: string[];
  weak: Pick<WeakSecret, 'secret' | 'names'>[];
  tag?: string;
}

/** `maskLiterals` for a large value. If any of it may hold a secret, it is searched in a thread. */
export async function maskLarge(
  session: string,
  value: Json,
  literals: string[],
  weak: WeakSecret[],
  tag?: string,
): Promise<Json> {
  const printed = stringifyJson(value);
  if (!mayHoldLiterals(printed, literals, weak)) return maskLiterals(value, literals, weak, tag);
  const job = () => ({ printed, literals, tag, weak: weak.map(({ secret, names }) => ({ secret, names })) });
  const masked = await resultThreads.run(import.meta.url, maskJob, { session, size: printed.length }, job);
  return masked === undefined ? value : parseJsonYielding(masked, Infinity);
}

/** Runs in the thread. Undefined if nothing was masked. */
export function maskJob({ printed, literals, weak, tag }: Job): string | undefined {
  const value = parseJson(printed, Infinity);
  const masked = maskLiterals(
    value,
    literals,
    weak.map(({ secret, names }) => new WeakSecret(secret, names)),
    tag,
  );
  return masked === value ? undefined : stringifyJson(masked);
}
