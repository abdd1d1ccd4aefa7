import { Failure } from '../base/failure';

/** Other agents take `/model opus` or `/clear` as a command. Sent on, it would cost money and do nothing. */
export function refuseUnknownCommand(text: string): void {
  const name = /^\/([a-z][\w:-]*)(?:[ \t]+\S+)?$/i.exec(text)?.[1];
  if (name === undefined) return;
  throw new Failure(
    'refused',
    `/${name} is not a skill or a command here, so nothing was sent. To send it as text, put it in backticks.`,
  );
}
