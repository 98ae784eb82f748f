import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('api_keys')
export class ApiKeyRow {
  @PrimaryGeneratedColumn('uuid') id!: string;
  @Column('text') workspace!: string;
  @Column('text') name!: string;
  @Column('text') role!: string;
  @Column('text', { array: true }) scopes!: string[];
  /** Of a launcher: the contexts in which it may open sessions. */
  @Column('text', { array: true }) contexts!: string[];
  /** SHA-256 of the token, in hex. */
  @Column('text') token_hash!: string;
  /** The one key that `CALLWARD_ADMIN_TOKEN` sets. */
  @Column('boolean') is_first!: boolean;
  @Column('timestamptz') created_at!: Date;
}
