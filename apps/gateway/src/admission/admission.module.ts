import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.ts';
import { Admission } from './admission.ts';

@Module({ imports: [AuditModule], providers: [Admission] })
export class AdmissionModule {}
