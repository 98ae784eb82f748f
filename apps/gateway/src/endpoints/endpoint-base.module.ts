import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.ts';
import { ConnectorsModule } from '../connectors/connectors.module.ts';
import { IdentityModule } from '../identity/identity.module.ts';
import { PipelineModule } from '../pipeline/pipeline.module.ts';
import { StateModule } from '../state/state.module.ts';
import { LocalTools } from './local-tools.ts';
import { ToolNames } from './tool-names.ts';

const PARTS = [PipelineModule, ConnectorsModule, IdentityModule, AuditModule, StateModule];

/** What every endpoint builds on. */
@Module({ imports: PARTS, providers: [ToolNames, LocalTools], exports: [...PARTS, ToolNames, LocalTools] })
export class EndpointBaseModule {}
