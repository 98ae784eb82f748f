import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.ts';
import { StateModule } from '../state/state.module.ts';
import { Admission } from './admission.ts';

@Module({ imports: [AuditModule, StateModule], providers: [Admission] })
export class AdmissionModule {}
