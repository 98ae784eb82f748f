import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { HoldRequest } from '#state';
import { ExactJsonColumn } from './exact-json.ts';

/** The record of an approval. It never holds the call's arguments. */
@Entity('approvals')
export class ApprovalRow {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') workspace!: string;
  @Column('text') session_id!: string;
  @ExactJsonColumn() request!: Omit<HoldRequest, 'workspace' | 'session_id'>;
  @Column('text') state!: 'pending' | 'approved' | 'rejected' | 'expired';
  @Column('boolean') used!: boolean;
  @Column('timestamptz') expires_at!: Date;
  @Column('text', { nullable: true }) decided_by!: string | null;
  @Column('timestamptz', { nullable: true }) decided_at!: Date | null;
  /** The decider's own words. */
  @Column('text', { nullable: true }) reason!: string | null;
  /** When the bucket that holds it was made. A bucket made anew has lost it. */
  @Column('float8') epoch!: number;
  /** Whether that bucket has been told of `state`. */
  @Column('boolean') delivered!: boolean;
}
