import { Module } from '@nestjs/common';
import { DryRunController } from '../dry-run/dry-run.controller.ts';
import { DryRunService } from '../dry-run/dry-run.service.ts';
import { PresetsController } from '../presets/presets.controller.ts';
import { PresetsService } from '../presets/presets.service.ts';
import { RulesController } from '../rules/rules.controller.ts';
import { RulesService } from '../rules/rules.service.ts';
import { PoliciesController } from './policies.controller.ts';
import { PoliciesService } from './policies.service.ts';
import { PolicyEditor } from './policy-editor.ts';

@Module({
  controllers: [PoliciesController, RulesController, PresetsController, DryRunController],
  providers: [PoliciesService, PolicyEditor, RulesService, PresetsService, DryRunService],
})
export class PoliciesModule {}
