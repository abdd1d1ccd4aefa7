import type { Toolbox } from '../../workspace/tools/toolbox';
import { commentOnIssueTool } from '../tools/comment-on-issue';
import { createIssueTool } from '../tools/create-issue';
import { getIssueTool } from '../tools/get-issue';
import type { Linear } from '../tools/linear';
import { searchDocsTool } from '../tools/search-docs';
import { searchIssuesTool } from '../tools/search-issues';
import { updateIssueTool } from '../tools/update-issue';

/** The agent's Linear tools. `defaultTeam` is the id or key of the team for new issues. */
export function linearToolbox(connection: Pick<Linear, 'tracker' | 'outbox'>, defaultTeam?: string): Toolbox {
  return ({ area, secrets }) => {
    const linear: Linear = {
      tracker: () => connection.tracker(),
      outbox: () => connection.outbox(),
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
