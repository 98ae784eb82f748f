import { readSampling } from '../../../libs/runtime/src/telemetry/traces/settings.ts';
import { readTraceparent } from '../../../libs/runtime/src/telemetry/traces/traceparent.ts';

const on = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector:4318' };

test.each([
  [{}, undefined],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: '' }, undefined],
  [{ ...on, OTEL_SDK_DISABLED: 'TRUE' }, undefined],
  [{ ...on, OTEL_TRACES_EXPORTER: 'none', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, undefined],
  [on, { ratio: 1, followsParent: true }],
  [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'https://collector/v1/traces' }, { ratio: 1, followsParent: true }],
  [
    { ...on, OTEL_TRACES_SAMPLER: 'parentbased_always_off' },
    { ratio: 0, followsParent: true },
  ],
  [
    { ...on, OTEL_TRACES_SAMPLER: 'traceidratio', OTEL_TRACES_SAMPLER_ARG: '0.1' },
    { ratio: 0.1, followsParent: false },
  ],
])('%j samples %j', (env, sampling) => {
  expect(readSampling(env)).toEqual(sampling);
});

test.each([
  { OTEL_EXPORTER_OTLP_ENDPOINT: 'collector:4318' },
  { OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' },
  { OTEL_TRACES_EXPORTER: 'zipkin' },
  { OTEL_TRACES_SAMPLER: 'xray' },
  { OTEL_TRACES_SAMPLER_ARG: '10%', OTEL_TRACES_SAMPLER: 'traceidratio' },
])('%j is refused by name', (env) => {
  expect(() => readSampling({ ...on, ...env })).toThrow(`${Object.keys(env)[0]} must`);
});

const ids = `${'a'.repeat(32)}-${'b'.repeat(16)}`;

test.each([
  [`00-${ids}-01`, 1],
  [`00-${ids}-02`, 0],
  [`01-${ids}-03-later`, 1],
  [`00-${ids}-01-later`, undefined],
  [`ff-${ids}-01`, undefined],
  [`00-${ids.toUpperCase()}-01`, undefined],
  [`00-${'a'.repeat(32)}-${'0'.repeat(16)}-01`, undefined],
  [[`00-${ids}-01`], undefined],
])('the traceparent %j has the flags %j', (text, flags) => {
  expect(readTraceparent(text)?.traceFlags).toBe(flags);
});
