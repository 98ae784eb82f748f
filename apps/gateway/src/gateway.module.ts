import { type DynamicModule, Module } from '@nestjs/common';
import { HealthController, Readiness } from '#runtime/http';
import { AdmissionModule } from './admission/admission.module.ts';
import { AuditModule } from './audit/audit.module.ts';
import { EndpointsModule } from './endpoints/endpoints.module.ts';
import { Surroundings } from './pipeline/surroundings.ts';
import { GatewayReadiness } from './readiness.ts';
import { GatewaySettings } from './settings.ts';
import { StateModule } from './state/state.module.ts';

/** Nest closes each module before those that it imports, so whatever makes events stops before whatever sends them. */
@Module({
  imports: [EndpointsModule, AdmissionModule, AuditModule, StateModule],
  controllers: [HealthController],
  providers: [{ provide: Readiness, useClass: GatewayReadiness }],
})
export class GatewayModule {
  static forRoot(settings: GatewaySettings, surroundings: Surroundings): DynamicModule {
    const shared = {
      module: SettingsModule,
      global: true,
      providers: [
        { provide: GatewaySettings, useValue: settings },
        { provide: Surroundings, useValue: surroundings },
      ],
      exports: [GatewaySettings, Surroundings],
    };
    return { module: GatewayModule, imports: [shared] };
  }
}

class SettingsModule {}
