import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A row stays after its session ends, so that an id is used once. */
@Entity('sessions')
export class SessionRow {
  @PrimaryColumn('text') workspace!: string;
  @PrimaryColumn('text') id!: string;
  @Column('text') context!: string;
  @Column('text') sub!: string;
  @Column('text') wid!: string;
  @Column('text') auth!: 'signed' | 'bearer' | 'oauth';
  /** This and `token_hash` are erased when the session is revoked. */
  @Column('text', { nullable: true }) public_key!: string | null;
  @Column('text', { nullable: true }) token_hash!: string | null;
  @Column('text', { array: true, nullable: true }) allowed_tool_patterns!: string[] | null;
  /** The id of the credential that opened it. */
  @Column('text') opened_by!: string;
  @Column('timestamptz') created_at!: Date;
  @Column('timestamptz') expires_at!: Date;
  @Column('timestamptz', { nullable: true }) revoked_at!: Date | null;
  @Column('timestamptz', { nullable: true }) labels_cleared_at!: Date | null;
}
