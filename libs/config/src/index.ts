export { loadActionTargets } from './action-targets.ts';
export { ConfigError } from './faults.ts';
export { checkConfig, type Config, configDigest, loadConfig } from './load.ts';
export type { ConnectorConfig, HttpServer, StdioServer, ToolSettings } from './sections/connectors.ts';
export { connectorProblems } from './sections/connectors.ts';
export { type Grant, grantSchema } from './sections/grant.ts';
export type { Limits } from './sections/limits.ts';
export type { OAuthClient } from './sections/oauth.ts';
export { type Template, TemplateError } from './template.ts';
