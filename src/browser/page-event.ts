/** Something that went wrong on a page, or that a person watching would have noticed. */
export interface PageEvent {
  kind: 'console error' | 'failed request' | 'blocked' | 'dialog';
  /** For `blocked`, the address that was not reached. */
  text: string;
}
