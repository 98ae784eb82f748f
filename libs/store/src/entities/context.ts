import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { SecurityContext } from '#policy';
import { ExactJsonColumn } from './exact-json.ts';

@Entity('security_contexts')
export class ContextRow {
  @PrimaryColumn('text') workspace!: string;
  @PrimaryColumn('text') name!: string;
  @Column('integer', { nullable: true }) policy_id!: number | null;
  @ExactJsonColumn() definition!: Omit<SecurityContext, 'name' | 'policy'>;
  /** The config file that owns it, if one does. */
  @Column('text', { nullable: true }) source_file!: string | null;
}
