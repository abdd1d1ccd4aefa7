// Nobody else can reach loopback, and test output is full of it.
const ADDRESS = /https?:\/\/(?!(?:localhost|127\.0\.0\.1)(?::\d+)?(?:[/\s"'`)]|$))[^\s"'`<>]*[^\s"'`<>.,;:!?)\]]/gi;

export const addressesIn = (text: string): string[] => text.match(ADDRESS) ?? [];

/**
 * Leaves web addresses readable but not fetchable: `https[:]//example[.]com`. The API lets the model fetch any address in
 * the user's turn, so this is for whatever goes there and may hold the model's own words.
 */
export function defuseAddresses(text: string, except?: ReadonlySet<string>): string {
  return text.replace(ADDRESS, (address) =>
    except?.has(address)
      ? address
      : address.replace(/(?<=https?):\/\/[^/]*/gi, (start) => start.replace(/[:.]/g, '[$&]')),
  );
}

/** Undoes each %XX, for comparing addresses. Unlike `decodeURI`, it never throws. */
export const withoutPercentEscapes = (address: string): string =>
  address.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
