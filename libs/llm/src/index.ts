export { type Api, errorBody } from './errors.ts';
export type { Format } from './format.ts';
export {
  type EmittedCall,
  type EvaluateCall,
  type Usage,
  ReplyInspector,
  UnreadableReply,
} from './reply-inspector.ts';
export type { OfferedTool } from './offers.ts';
export type { OutputLimit } from './output-limit.ts';
export { estimateInputTokens } from './estimate-tokens.ts';
export { type ModelRequest, printRequest, readRequest } from './request.ts';
export { findRoute, type Route } from './routes.ts';
export { StreamFilter } from './stream-filter.ts';
