// Reads one command and answers with its calls. The shell then ends this process.
import { parseBash } from './syntax';

process.once('message', (command: string) => {
  void parseBash(command, __dirname).then((calls) => process.send?.({ calls }));
});
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
