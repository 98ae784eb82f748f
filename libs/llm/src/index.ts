export { type Api, errorBody } from './errors.ts';
export type { EmittedCall, Format, EvaluateCall, OfferedTool, Usage } from './format.ts';
export type { OutputLimit } from './output-limit.ts';
export { estimateInputTokens, type ModelRequest, printRequest, readRequest } from './request.ts';
export { findRoute, type Route } from './routes.ts';
export { StreamFilter } from './stream-filter.ts';
export { ReplyInspector, UnreadableReply } from './reply-inspector.ts';
