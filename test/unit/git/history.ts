import { type Files, git, tempFolder, writeFiles } from '../../support/temp';

/** Commits these files, and whatever else has changed. Gives the commit. */
export function commitFiles(folder: string, files: Files) {
  writeFiles(folder, files);
  git(folder, 'add', '--all');
  git(folder, 'commit', '--message', `Change ${Object.keys(files).join(', ')}`);
  return git(folder, 'rev-parse', 'HEAD');
}

export function cloneOf(remote: string) {
  const folder = tempFolder();
  git(folder, 'clone', '-c', 'user.name=Demo user', '-c', 'user.email=demo@example.com', remote, '.');
  return folder;
}
