export type IssuesState = object;
export type IssueIntent = { type: 'refreshIssues' };
