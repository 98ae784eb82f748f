import { createContext, type ReactNode, use } from 'react';
import { ApiError } from '../api/client.ts';
import { sentence } from '../ui/sentence.ts';
import { keysOf, valueAt, withValue } from './paths.ts';

const Fields = createContext<{
  value: unknown;
  faults: ApiError['faults'];
  set: (path: string, leaf: unknown) => void;
}>({ value: {}, faults: [], set: () => {} });

interface Props<Value> {
  value: Value;
  onChange: (value: Value) => void;
  error?: Error | null;
  children: ReactNode;
}

/** Fields edit `value` by path and check nothing: the server does, and its faults show at the fields they name. */
export function Form<Value>({ value, onChange, error, children }: Props<Value>) {
  const faults = error instanceof ApiError ? error.faults : [];
  const set = (path: string, leaf: unknown) =>
    onChange((withValue(value, keysOf(path), leaf) ?? {}) as Value);
  return <Fields value={{ value, faults, set }}>{children}</Fields>;
}

export function useField<Value>(path: string) {
  const { value, faults, set } = use(Fields);
  const messages = (within: (fault: string) => boolean) =>
    faults.flatMap((fault) => (within(fault.path) ? sentence(fault.message) : [])).join(' ') || undefined;
  return {
    value: valueAt(value, keysOf(path)) as Value | undefined,
    set: (leaf: Value | undefined) => set(path, leaf),
    /** Of the field itself. */
    ownError: messages((fault) => fault === path),
    /** Of the field, or of anything in it. */
    error: messages(
      (fault) => fault === path || fault.startsWith(`${path}[`) || fault.startsWith(`${path}.`),
    ),
  };
}
