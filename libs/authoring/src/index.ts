export { Backtest, type ContextWithPolicy } from './backtest/backtest.ts';
export { DECISION_TYPES, type Recorded } from './backtest/recorded-call.ts';
export { type BacktestLine, type BacktestReport, backtestReportSchema } from './backtest/report.ts';
export { warningsFor } from './check/warnings.ts';
export { numbered } from './numbered.ts';
export { ToolCatalog } from './tool-catalog.ts';
export { Learner, type LearnedContext, learnedContextSchema } from './learn/learner.ts';
export { ANY_TOOL, runTests, type TestResult } from './tests/run-tests.ts';
export { testFileSchema } from './tests/schema.ts';
