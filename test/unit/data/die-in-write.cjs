// Preloaded, it has the process killed when half of a file in the current folder is written.
const { promises } = process.getBuiltinModule('node:fs');

const { open } = promises;
promises.open = async (path, ...rest) => {
  const handle = await open(path, ...rest);
  if (!String(path).startsWith(process.cwd())) return handle;
  handle.writeFile = async (bytes) => {
    await handle.write(bytes.subarray(0, bytes.length / 2));
    process.kill(process.pid, 'SIGKILL');
  };
  return handle;
};
