export { maskLiterals } from './literals.ts';
export { PRESETS } from './presets.ts';
export { compileSanitizer, type Sanitizer } from './sanitizer.ts';
