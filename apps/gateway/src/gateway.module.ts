import { type DynamicModule, Module, type OnApplicationShutdown } from '@nestjs/common';
import { APP_FILTER, ModuleRef } from '@nestjs/core';
import { Bus, Publisher } from '#bus';
import { Skills } from '#policy';
import { HealthController, Readiness } from '#runtime/http';
import { Approvals } from './pipeline/steps/approvals/approvals.ts';
import { EventQueue } from './audit/event-queue.ts';
import { Payloads } from './audit/payloads.ts';
import { Recorder } from './audit/recorder.ts';
import { Rejections } from './identity/rejections.ts';
import { Admission } from './admission/admission.ts';
import { Connectors } from './connectors/index.ts';
import { FaultFilter } from './endpoints/fault.filter.ts';
import { HookEndpoint } from './endpoints/hook/hook-endpoint.ts';
import { HookController } from './endpoints/hook/hook.controller.ts';
import { LocalTools } from './endpoints/local-tools.ts';
import { LLM_PROVIDERS, LlmController, Providers } from './endpoints/llm/index.ts';
import { MCP_PROVIDERS, McpController } from './endpoints/mcp/index.ts';
import { SignedEndpoint } from './endpoints/signed/signed-endpoint.ts';
import { SignedController } from './endpoints/signed/signed.controller.ts';
import { HostResolver } from './pipeline/host-resolver.ts';
import { EnvelopeVerifier } from './identity/envelope-verifier.ts';
import { TokenVerifier } from './identity/token-verifier.ts';
import { ConnectorReporter } from './connectors/pins/connector-reporter.ts';
import { Pins } from './connectors/pins/pins.ts';
import { InputFirewall } from './pipeline/steps/judges/input-firewall.ts';
import { Judges } from './pipeline/steps/judges/judges.ts';
import { RefusalThrottle } from './pipeline/steps/limits/refusal-throttle.ts';
import { RateLimits } from './pipeline/steps/limits/rate-limits.ts';
import { Slots } from './pipeline/steps/limits/slots.ts';
import { loadChain } from './pipeline/steps/middleware/chain.ts';
import { UserMiddleware } from './pipeline/steps/middleware/user-middleware.ts';
import { ModelCosts } from './pipeline/steps/spend/model-costs.ts';
import { CallEvaluator } from './pipeline/call-evaluator.ts';
import { Pipeline } from './pipeline/pipeline.ts';
import { Presentation } from './pipeline/results/presentation.ts';
import { GatewayReadiness } from './readiness.ts';
import { InlineSequences } from './pipeline/steps/sequences/inline-sequences.ts';
import { SESSION_CONTROLLERS, SESSION_PROVIDERS } from './endpoints/sessions/index.ts';
import { SessionsClient } from './identity/sessions-client.ts';
import { GatewaySettings } from './settings.ts';
import { CostCaps } from './pipeline/steps/spend/cost-caps.ts';
import { Spend } from './pipeline/steps/spend/spend.ts';
import { LiveState } from './state/live-state.ts';
import { Gauges } from './telemetry/gauges.ts';

/** Whatever makes events closes before whatever sends them. */
const CLOSING_ORDER = [
  Providers,
  Connectors,
  Presentation,
  Pins,
  SessionsClient,
  Rejections,
  RefusalThrottle,
  Spend,
  EventQueue,
  Recorder,
  LiveState,
  Publisher,
  Bus,
];

@Module({
  controllers: [
    SignedController,
    McpController,
    HookController,
    LlmController,
    ...SESSION_CONTROLLERS,
    HealthController,
  ],
  providers: [
    Admission,
    SignedEndpoint,
    ...MCP_PROVIDERS,
    ...LLM_PROVIDERS,
    HookEndpoint,
    LocalTools,
    EnvelopeVerifier,
    ...SESSION_PROVIDERS,
    TokenVerifier,
    Pipeline,
    CallEvaluator,
    ModelCosts,
    Judges,
    InputFirewall,
    Presentation,
    RateLimits,
    Slots,
    RefusalThrottle,
    CostCaps,
    Spend,
    Approvals,
    InlineSequences,
    LiveState,
    Pins,
    ConnectorReporter,
    Recorder,
    Payloads,
    Rejections,
    EventQueue,
    Gauges,
    { provide: Readiness, useClass: GatewayReadiness },
    { provide: APP_FILTER, useClass: FaultFilter },
  ],
})
export class GatewayModule implements OnApplicationShutdown {
  constructor(private readonly providers: ModuleRef) {}

  static forRoot(settings: GatewaySettings, natsUrl: string): DynamicModule {
    return {
      module: GatewayModule,
      providers: [
        { provide: GatewaySettings, useValue: settings },
        { provide: Bus, useFactory: () => new Bus(natsUrl) },
        { provide: Publisher, useFactory: (bus: Bus) => new Publisher(bus), inject: [Bus] },
        { provide: SessionsClient, useFactory: () => new SessionsClient(natsUrl) },
        {
          provide: Connectors,
          useFactory: (pins: Pins) => new Connectors(settings.connectors, settings.limits, pins),
          inject: [Pins],
        },
        {
          provide: UserMiddleware,
          useFactory: async (evaluator: CallEvaluator) =>
            new UserMiddleware(await loadChain(settings.middleware), evaluator),
          inject: [CallEvaluator],
        },
        { provide: Skills, useFactory: () => new Skills(settings.skills) },
        { provide: HostResolver, useFactory: () => new HostResolver(settings.dnsServers) },
      ],
    };
  }

  /** Nest calls this once the calls in flight have been answered. */
  async onApplicationShutdown(): Promise<void> {
    for (const provider of CLOSING_ORDER) await this.providers.get<{ close(): unknown }>(provider).close();
  }
}
