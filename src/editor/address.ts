import { Failure } from '../base/failure';

/** The issue that `vscode://…/start?issue=ENG-42` names. Any page can link here, so all else in the address is ignored. */
export function issueInAddress({ path, query }: { path: string; query: string }): string {
  const issue = new URLSearchParams(query).get('issue') ?? '';
  if (/^\/start\/?$/.test(path) && /^[a-z\d]{1,10}-\d{1,9}$/i.test(issue)) return issue.toUpperCase();
  throw new Failure('refused', 'This link names no issue. It should end like /start?issue=ENG-42.');
}
