import type { Json } from '#json';
import { PRESETS } from './presets.ts';
import { compileSanitizer, type Sanitizer } from './sanitizer.ts';

/** Whoever reviews a call, a person or a model, must see who is written to and who is paid. */
const SHOWN: readonly string[] = ['email', 'iban'];

let mask: Sanitizer | undefined;

export function maskCredentials<Value extends Json>(value: Value): Value {
  mask ??= compileSanitizer({
    presets: PRESETS.filter((preset) => !SHOWN.includes(preset)),
    custom: [String.raw`(?i)"[\w-]*(?:password|passwd|secret|api[_-]?key|access[_-]?token)":\s*"[^"]`],
  });
  return mask(value);
}
