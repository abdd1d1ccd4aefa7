import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

const UNITS = [
  { label: 'd', seconds: 86_400 },
  { label: 'h', seconds: 3_600 },
  { label: 'min', seconds: 60 },
];

function useNow(everyMs: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

function duration(seconds: number): string {
  const unit = UNITS.find((candidate) => seconds >= candidate.seconds);
  return unit ? `${Math.floor(seconds / unit.seconds)} ${unit.label}` : `${seconds} s`;
}

/** "12 s ago", kept up to date. */
export function Ago({ at }: { at: number }): VNode {
  const seconds = Math.floor((useNow(5_000) - at) / 1000);
  const date = new Date(at);
  const recent = seconds < 5 ? 'just now' : `${duration(seconds)} ago`;
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {seconds > 30 * 86_400 ? date.toLocaleDateString() : recent}
    </time>
  );
}

/** "8 s", counting down. */
export function Countdown({ until }: { until: number }): VNode {
  return <span role="timer">{duration(Math.max(0, Math.ceil((until - useNow(500)) / 1000)))}</span>;
}
