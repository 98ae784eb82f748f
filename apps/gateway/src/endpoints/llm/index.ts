import { EmittedCalls } from './emitted-calls.ts';
import { LlmEndpoint } from './llm-endpoint.ts';
import { OwedAnswers } from './owed-answers.ts';
import { Providers } from './providers.ts';

export { LlmEndpoint } from './llm-endpoint.ts';
export { LLM_ROUTE, LlmController } from './llm.controller.ts';
export { Providers } from './providers.ts';
export { apiOf, refuse } from './refuse.ts';

export const LLM_PROVIDERS = [LlmEndpoint, Providers, EmittedCalls, OwedAnswers];
