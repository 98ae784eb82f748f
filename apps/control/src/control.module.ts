import { Module, StandardSchemaValidationPipe } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import { HealthController, ProblemException, ProblemFilter, ProblemInterceptor, Readiness } from '#http';
import { Authenticator } from '#operator-auth';
import { Problem } from '#service';
import { AccessGuard } from './access/access.guard.ts';
import { ConfigFile } from './config-file/config-file.ts';
import { ConnectorsModule } from './connectors/connectors.module.ts';
import { EventsController } from './events/events.controller.ts';
import { EventsService } from './events/events.service.ts';
import { ControlReadiness } from './readiness.ts';

const validation = new StandardSchemaValidationPipe({
  exceptionFactory: (issues) => new ProblemException(Problem.invalid(issues)),
});

@Module({
  imports: [ConnectorsModule],
  controllers: [HealthController, EventsController],
  providers: [
    Authenticator,
    ConfigFile,
    EventsService,
    { provide: Readiness, useClass: ControlReadiness },
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_PIPE, useValue: validation },
    { provide: APP_INTERCEPTOR, useClass: ProblemInterceptor },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class ControlModule {}
