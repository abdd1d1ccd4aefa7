import { useCallback, useEffect, useState } from 'preact/hooks';

/** Scrolling draws anew only once it has gone this many lines. */
const STRIDE = 8;

interface LinesInView {
  isInView: (index: number) => boolean;
  scrolledTo: (top: number) => void;
}

/** Which lines of a list to draw, so that a long one costs no more than a screenful. */
export function useLinesInView(lineHeight: number): LinesInView {
  const [first, setFirst] = useState(0);
  const [height, setHeight] = useState(window.innerHeight);
  // The browser scrolls ahead of us and needs lines to spare, but the first paint should not wait for them.
  const [isPainted, setPainted] = useState(false);

  useEffect(() => {
    const measure = (): void => setHeight(window.innerHeight);
    measure();
    setPainted(true);
    window.addEventListener('resize', measure);
    return () => window.removeEventListener('resize', measure);
  }, []);

  const screenful = Math.ceil(height / lineHeight);
  const spare = isPainted ? screenful + STRIDE : 0;
  return {
    isInView: (index) => index >= first - spare && index < first + screenful + spare,
    scrolledTo: useCallback((top) => setFirst(Math.floor(top / lineHeight / STRIDE) * STRIDE), [lineHeight]),
  };
}
