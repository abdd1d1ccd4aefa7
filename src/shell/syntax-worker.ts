// Reads one command and answers with its calls. The shell then ends this process.
import { likelyCallsIn, parseBash } from './syntax';

process.once('message', (command: string) => {
  void Promise.all([parseBash(command, __dirname), likelyCallsIn(command, __dirname)]).then(([calls, likelyCalls]) =>
    process.send?.({ calls, likelyCalls }),
  );
});
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
