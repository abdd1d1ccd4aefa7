/** `path` is absolute but has not passed the guard. Lines count from 1. */
export interface Position {
  path: string;
  line: number;
}

export interface Problem extends Position {
  severity: 'error' | 'warning';
  message: string;
}

interface SymbolUse {
  kind: string;
  definition: Position;
  references: Position[];
}

/** What the editor's language servers know. They see the real files, not staged changes. */
export interface Language {
  problems(): Problem[];
  /** Opening `nearFile` first starts the server for its language. */
  findSymbol(name: string, nearFile: string | undefined): Promise<SymbolUse[]>;
}
