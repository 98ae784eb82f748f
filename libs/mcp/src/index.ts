export { definitionFor, needsTask } from './definitions.ts';
export { capabilitiesOf, capabilityFlagsOf, flagsWhere, supportsRequest } from './capabilities.ts';
export { CODES, METHOD_NOT_FOUND, refusalMeta, toolError } from './errors.ts';
export { LineReader } from './line-reader.ts';
export { readLines } from './read-lines.ts';
export { listedName, plainlyDotted, startOf } from './names.ts';
export { type Reply, translate, UNCACHED } from './translate.ts';
export { callHeaders, type Mirror, mirroredValue, mirrorsOf } from './mirrored-headers.ts';
export { IMPLEMENTATION, LEGACY_VERSIONS, LOG_LEVELS, META, MODERN } from './versions.ts';
