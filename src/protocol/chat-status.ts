/** What a chat is doing, or what it needs, in the order that the lists have them. */
export const CHAT_STATUSES = {
  asking: { icon: 'bell', label: 'Waiting for your answer' },
  review: { icon: 'diff', label: 'Changes to review' },
  paused: { icon: 'debug-pause', label: 'Paused' },
  answered: { icon: 'comment-unresolved', label: 'New reply' },
  working: { icon: 'loading', label: 'Working' },
  elsewhere: { icon: 'window', label: 'In another window' },
};

export type ChatStatus = keyof typeof CHAT_STATUSES;

export const waitsForUser = (status: ChatStatus): boolean => status !== 'working' && status !== 'elsewhere';
