export type ResourcesState = object;
export type ResourceIntent = { type: 'findResources'; id: string };
