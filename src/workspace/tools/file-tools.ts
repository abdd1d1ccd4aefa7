import type { Tool } from '../../agent/tool';
import { deleteFileTool } from './delete-file';
import { editFileTool } from './edit-file';
import type { Files } from './files';
import { listFilesTool } from './list-files';
import { moveFileTool } from './move-file';
import { type ReadElsewhere, readFileTool } from './read-file';
import { searchFilesTool } from './search-files';
import { writeFileTool } from './write-file';

/** The file tools that change nothing. */
export function readingTools(files: Files, elsewhere?: ReadElsewhere): Tool[] {
  return [readFileTool(files, elsewhere), listFilesTool(files), searchFilesTool(files)];
}

export function fileTools(files: Files, elsewhere?: ReadElsewhere): Tool[] {
  const makers = [editFileTool, writeFileTool, deleteFileTool, moveFileTool];
  return [...readingTools(files, elsewhere), ...makers.map((make) => make(files))];
}
