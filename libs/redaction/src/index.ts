export { maskLiterals } from './literals.ts';
export { type Preset, PRESETS } from './presets.ts';
export { compileSanitizer, type Sanitizer, type SanitizerSettings } from './sanitizer.ts';
