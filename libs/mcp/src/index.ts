export { definitionFor, needsTask } from './definitions.ts';
export { CODES, refusalMeta, toolError } from './errors.ts';
export { LineReader } from './line-reader.ts';
export { listedName, plainlyDotted, startOf } from './names.ts';
export { type Reply, translate, UNCACHED } from './translate.ts';
export { LEGACY_VERSIONS, META, MODERN } from './versions.ts';
