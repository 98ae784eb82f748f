import { existsSync } from 'node:fs';
import { ToolCatalog, warningsFor } from '#authoring';
import { ConfigError, type Fault, loadPolicyConfig, placeIn, printFault } from '#config';
import { DEFAULT_WORKSPACE } from '#events';
import { Failure, UsageError } from '../failure.ts';
import { counted, printJson } from './output.ts';

export interface CheckFlags {
  strict?: true;
  json?: true;
}

export function check(file: string, { strict, json }: CheckFlags): void {
  if (!existsSync(file)) throw new UsageError(`there is no file ${file}`);
  const { errors, warnings, valid } = findingsIn(file);
  if (json) printJson({ errors, warnings });
  else {
    for (const fault of errors) console.log(printFault(fault));
    for (const fault of warnings) console.log(printFault({ ...fault, message: `warning: ${fault.message}` }));
    if (valid) console.log(`${valid}: no errors, ${counted(warnings.length, 'warning')}`);
  }
  if (errors.length > 0) throw new Failure(counted(errors.length, 'error'));
  if (strict && warnings.length > 0) throw new Failure('--strict allows no warning');
}

export function findingsIn(file: string): { errors: readonly Fault[]; warnings: Fault[]; valid?: string } {
  try {
    const policyConfig = loadPolicyConfig(file);
    const { contexts, policies, tools } = policyConfig;
    const faults = policies.flatMap(({ rules, workspace }, at) =>
      warningsFor(rules, new ToolCatalog(tools, workspace).known()).map(({ rule_index, message }) => {
        const path = policyConfig.pathOf(at, rule_index);
        return {
          path,
          message: path.at(-1) === 'presets' ? `"${rules[rule_index]?.label}": ${message}` : message,
        };
      }),
    );
    for (const [index, name] of policyConfig.connect.contexts.entries()) {
      if (contexts.some((each) => each.name === name && each.workspace === DEFAULT_WORKSPACE)) continue;
      const message = 'the file defines no such context, so `up` fails unless it was created through the API';
      faults.push({ path: ['connect', 'contexts', index], message });
    }
    const valid = `${counted(contexts.length, 'context')}, ${counted(policies.length, 'policy', 'policies')}`;
    return { errors: [], warnings: placeIn(file, faults), valid };
  } catch (error) {
    if (error instanceof ConfigError) return { errors: error.faults, warnings: [] };
    throw error;
  }
}
