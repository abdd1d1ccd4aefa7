import type { Toolbox } from '../../workspace/tools/toolbox';
import { commentOnIssueTool } from '../tools/comment-on-issue';
import { createIssueTool } from '../tools/create-issue';
import { getIssueTool } from '../tools/get-issue';
import type { Linear } from '../tools/linear';
import { searchDocsTool } from '../tools/search-docs';
import { searchIssuesTool } from '../tools/search-issues';
import { updateIssueTool } from '../tools/update-issue';
import type { Tracker } from '../tracker';
import { describeIssue } from './describe';
import type { Outbox } from './outbox';

interface Connection {
  tracker(): Promise<Tracker>;
  outbox(): Promise<Outbox>;
}

/** The agent's Linear tools. `defaultTeam` is the id or key of the team for new issues. */
export function linearToolbox(connection: Connection, defaultTeam?: string): Toolbox {
  return ({ area, secrets }) => {
    const linear: Linear = {
      tracker: () => connection.tracker(),
      outbox: () => connection.outbox(),
      describe: async (issue, signal) => describeIssue(issue, await connection.tracker(), signal),
      secrets,
      issueId: area.journal.header.issue?.id,
      defaultTeam,
    };
    return [
      getIssueTool(linear),
      searchIssuesTool(linear),
      searchDocsTool(linear, area),
      createIssueTool(linear),
      updateIssueTool(linear),
      commentOnIssueTool(linear),
    ];
  };
}
