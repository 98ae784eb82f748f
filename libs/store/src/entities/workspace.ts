import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('workspaces')
export class WorkspaceRow {
  @PrimaryColumn('text') name!: string;
  @Column('integer', { nullable: true }) default_policy_id!: number | null;
}
