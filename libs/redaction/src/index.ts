export { withFilesUnlisted } from './binary.ts';
export { maskCredentials } from './credentials.ts';
export { maskLiterals, mayHoldLiterals } from './literals.ts';
export { detectorsOf, type Preset, PRESETS } from './presets.ts';
export { compileSanitizer, type Sanitizer } from './sanitizer.ts';
export { CREDENTIAL_NAME, secretsInSetting, SWITCH } from './settings.ts';
export { countMasks } from './span.ts';
export { WeakSecret } from './weak-secret.ts';
