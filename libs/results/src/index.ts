export { presentedDefinition } from './presenter/definition.ts';
export { type AsyncLayers, Presenter, withheld } from './presenter/presenter.ts';
export { type Panel, panelSchema, pathSchema, presentSchema } from './presenter/schema.ts';
export { takeResultOptions, type ResultOptions } from './presenter/result-options.ts';
export { progressNumbers, hidesFields } from './presenter/hides-fields.ts';
export { learnFrom } from './learn-from.ts';
