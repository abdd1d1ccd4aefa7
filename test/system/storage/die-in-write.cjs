// Preloaded, it has the process killed when half of a file in the current folder is written.
const fs = process.getBuiltinModule('node:fs');

const { openSync, writeFileSync, promises } = fs;
const { open } = promises;
const isInProject = (path) => String(path).startsWith(process.cwd());

function writeHalfAndDie(descriptor, bytes) {
  fs.writeSync(descriptor, bytes.subarray(0, bytes.length / 2));
  process.kill(process.pid, 'SIGKILL');
}

let doomed;
fs.openSync = (path, flags, mode) => {
  const descriptor = openSync(path, flags, mode);
  if (flags === 'wx' && isInProject(path)) doomed = descriptor;
  return descriptor;
};
fs.writeFileSync = (file, ...rest) => (file === doomed ? writeHalfAndDie : writeFileSync)(file, ...rest);
promises.open = async (path, ...rest) => {
  const handle = await open(path, ...rest);
  if (isInProject(path)) handle.writeFile = (bytes) => writeHalfAndDie(handle.fd, bytes);
  return handle;
};
