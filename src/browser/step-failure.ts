import { Failure } from '../base/failure';

/** The page is at fault, not the browser. Only this kind of fault makes a check fail. */
export class StepFailure extends Failure {
  constructor(message: string) {
    super('not_found', message);
  }
}
