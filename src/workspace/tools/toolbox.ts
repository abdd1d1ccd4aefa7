import type { Tool } from '../../agent/tool';
import type { Files } from './files';

/** What a conversation offers the tools that work in it. */
export interface ToolScope extends Files {
  /** Resolves once no staged change is left, for commands that need the real disk. */
  untilReviewed(signal: AbortSignal): Promise<void>;
}

/**
 * Makes a group of tools, before each run. A conversation keeps the definitions that it began with, so a tool that
 * cannot work just now is still listed, and answers with what to do.
 */
export type Toolbox = (scope: ToolScope) => Tool[] | Promise<Tool[]>;
