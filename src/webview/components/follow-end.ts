import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

const NEAR_END_PX = 24;

/** Stays at the end while it grows, unless the user has scrolled up. A new truthy `cause` goes back there. */
export function useFollowEnd(scroller: RefObject<HTMLElement | null>, cause: unknown): void {
  const isFollowing = useRef(false);
  useLayoutEffect(() => {
    isFollowing.current = Boolean(cause);
    if (!cause) scroller.current?.scrollTo(0, 0);
  }, [scroller, cause]);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    let previousTop = element.scrollTop;
    let observedWidth = element.clientWidth;
    element.onscroll = () => {
      const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
      // Text that wraps anew moves the scroll position too.
      const isScrolledUp = element.scrollTop < previousTop && element.clientWidth === observedWidth;
      if (isAtEnd || isScrolledUp) isFollowing.current = isAtEnd;
      previousTop = element.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      const isRewrapped = element.clientWidth !== observedWidth;
      observedWidth = element.clientWidth;
      if (isFollowing.current) element.scrollTop = element.scrollHeight;
      if (isRewrapped) previousTop = element.scrollTop;
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, [scroller]);
}
