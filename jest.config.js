import { availableParallelism } from 'node:os';

export default {
  testEnvironment: 'node',
  roots: ['<rootDir>/test'],
  extensionsToTreatAsEsm: ['.ts'],
  // Tests import the libraries' source; the services they start run from the build.
  moduleNameMapper: { '^#([a-z-]+)(/[a-z-]+)?$': '<rootDir>/libs/$1/src$2/index.ts' },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      },
    ],
  },
  // For `npm test -- --coverage`. Jest cannot see into the services that tests start, so it measures the libraries.
  coverageProvider: 'v8',
  collectCoverageFrom: ['libs/**/*.ts'],
  coverageReporters: ['text-summary', 'html'],
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  // Most tests wait on servers, so more run at once than there are cores.
  maxWorkers: Math.min(availableParallelism() + 1, 6),
  testTimeout: 120_000,
};
