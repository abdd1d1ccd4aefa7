import type { Service } from '../base/failure';

// What the editor knows our parts by. Activation needs these, and none of the code behind them.

export const PANEL_VIEW = 'throughline.panel';
export const REVIEW_SCHEME = 'throughline-review';
export const COMPARE_SCHEME = 'throughline-compare';
export const RUN_SCHEME = 'throughline-run';
export const PLAN_SCHEME = 'throughline-plan';

export const secretName = (service: Service): string => `${service}.key`;
