export { presentedDefinition } from './definition.ts';
export { type Outside, Presenter, withheld } from './presenter.ts';
export { type Panel, panelSchema, presentSchema } from './schema.ts';
export { takeWishes, type Wishes } from './wishes.ts';
export { figuresOf, isGuarded } from './guarded.ts';
