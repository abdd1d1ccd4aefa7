import type { ContentBlockParam } from '@anthropic-ai/sdk/resources/messages';
import { type MessagesRequest, type Reply, thinking, toolUse, webSearch } from '../stand-ins/anthropic';
import { csrfFiles, csrfFirstTry, csrfFix, csrfHandIn, csrfPlan, csrfSummary } from './csrf-change';
import { demoIssues } from './issues';
import { demoResources } from './resources';

const onlyADemo = `This is a scripted demo: no model is running, so I cannot answer that.

Open **ENG-42** on the Issues tab, and choose its **Chat** button and **Implement it**, or **Hand to agent**. **Find resources** works on each of the sample issues.`;

type Message = MessagesRequest['messages'][number];

const blocksIn = ({ content }: Message): ContentBlockParam[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

const textsIn = (message: Message) => blocksIn(message).flatMap((block) => (block.type === 'text' ? [block.text] : []));

/** The program wraps whatever it adds to a user message in a tag. */
const typedIn = (message: Message) =>
  message.role === 'user' ? textsIn(message).filter((text) => !text.startsWith('<')) : [];

/** The sample issue that the conversation names first. */
function issueOf({ messages }: MessagesRequest) {
  const mentions = messages
    .filter(({ role }) => role === 'user')
    .flatMap(textsIn)
    .join('\n');
  const position = ({ title }: { title: string }) => mentions.indexOf(title);
  return demoIssues.filter((issue) => position(issue) >= 0).sort((a, b) => position(a) - position(b))[0];
}

function research(request: MessagesRequest): Reply {
  const issue = issueOf(request);
  const resources = issue && demoResources[issue.number];
  if (!resources) return [webSearch('This scripted demo knows only its sample issues', []), onlyADemo];
  return [webSearch(`${issue.title} Node.js`, resources), toolUse('submit_resources', { resources })];
}

const run = (command: string) => toolUse('run_command', { command });

/** `since` holds the messages after the request to implement, and `ending` is the last reply. */
function implement(since: Message[], ending: Reply): Reply {
  const results = since
    .slice(-1)
    .flatMap(blocksIn)
    .filter((block) => block.type === 'tool_result');
  const step = since.filter(({ role }) => role === 'assistant').length;
  // The first run of the tests is meant to fail.
  if (results.slice(0, step === 2 ? -1 : undefined).some((result) => result.is_error)) {
    return 'That step did not work, and a script cannot adapt as a model would. Start the demo again for a fresh copy.';
  }
  switch (step) {
    case 0:
      return [
        thinking('I should see how the form is served and posted before choosing a pattern.'),
        ...csrfFiles.map((file_path) => toolUse('read_file', { file_path })),
      ];
    case 1:
      if (/csrf|Forged/.test(JSON.stringify(results))) {
        return 'These files already have the scripted change, or part of it. Reject or undo it to watch it again.';
      }
      return [
        'There are no sessions, so a double-submit cookie fits.',
        ...csrfFirstTry.map((edit) => toolUse('edit_file', edit)),
        run('npm test'),
      ];
    case 2:
      return [
        'Honest posts are refused too, since the form does not carry the token yet.',
        ...csrfFix.map((edit) => toolUse('edit_file', edit)),
        run('npm test'),
      ];
    case 3:
      return [run('npm run format'), run('npm test')];
    default:
      return ending;
  }
}

/** Plays the model in the demo. It keeps no state, so it works across reloads and in any number of chats. */
export function demoModel(request: MessagesRequest): Reply {
  const has = (name: string) => request.tools?.some((tool) => 'name' in tool && tool.name === name);
  const isAboutCsrf = issueOf(request)?.number === 42;
  if (has('submit_resources')) return research(request);
  if (has('submit_review')) return toolUse('submit_review', { objections: [] });
  if (has('finish_issue'))
    return isAboutCsrf ? implement(request.messages.slice(1), toolUse('finish_issue', csrfHandIn)) : onlyADemo;

  const asked = request.messages.findLastIndex((message) => typedIn(message).length > 0);
  const typed =
    request.messages
      .slice(asked, asked + 1)
      .flatMap(typedIn)
      .at(-1) ?? '';
  if (!isAboutCsrf && !/\bENG-42\b/i.test(typed)) return onlyADemo;
  if (/\bimplement/i.test(typed)) return implement(request.messages.slice(asked + 1), csrfSummary);
  return /\bplan\b/i.test(typed) ? csrfPlan : onlyADemo;
}
