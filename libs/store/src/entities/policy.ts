import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { Approvers, PolicyInput, Rule } from '#policy';
import { ExactJsonColumn } from './exact-json.ts';

@Entity('policies')
export class PolicyRow {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column('text') workspace!: string;
  @Column('text') name!: string;
  @Column('text') default_verdict!: PolicyInput['default_verdict'];
  @Column('boolean') shadow_mode!: boolean;
  @Column('jsonb', { nullable: true }) approvers!: Approvers | null;
  @Column('jsonb', { nullable: true }) known_targets!: string[] | null;
  @Column('jsonb', { nullable: true }) conversation!: PolicyInput['conversation'] | null;
  /** Rises with each change to the policy or its rules. */
  @Column('integer') version!: number;
  /** The config file that owns it, if one does. */
  @Column('text', { nullable: true }) source_file!: string | null;
}

@Entity('rules')
export class RuleRow {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column('integer') policy_id!: number;
  @ExactJsonColumn() definition!: Rule;
}
