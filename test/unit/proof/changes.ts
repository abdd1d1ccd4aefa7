import type { Change } from '../../../src/proof/rules/change';

/** A null deletes the file. */
export type Edits = Record<string, string | null>;

export function changeOf(base: Record<string, string>, edits: Edits): Change {
  const treeOf = (texts: Edits) => ({
    files: Object.keys(texts).filter((path) => texts[path] !== null && !path.startsWith('../')),
    parents: [],
    read: async (path: string) => texts[path] ?? undefined,
  });
  return {
    before: treeOf(base),
    after: treeOf({ ...base, ...edits }),
    files: Object.entries(edits).map(([path, text]) => ({
      path,
      status: text === null ? 'deleted' : path in base ? 'changed' : 'added',
    })),
  };
}

export const RUST = `/// Adds.
///
/// \`\`\`
/// assert_eq!(calc::add(2, 2), 4);
/// \`\`\`
pub fn add<'a>(a: i32, b: i32) -> i32 {
    assert!(a < 100, "{ // large");
    a + b
}

#[cfg(test)]
mod tests {
    use super::add;

    #[test]
    fn adds() {
        assert_eq!(add(1, 1), 2);
        assert_eq!(add(0, 1), 1);
    }
}
`;

export const PYTHON = `import unittest

def add(a, b):
    """Adds.

    >>> add(2, 2)
    4
    """
    assert a < 100
    return a + b

def test_adds():
    assert add(1, 1) == 2
    assert add(0, 1) == 1

class Adding(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(add(0, 0), 0)
`;

export const VITEST = `export const add = (a, b) => a + b;

if (import.meta.vitest) {
  const { it, expect } = import.meta.vitest;
  it('adds', () => {
    expect(add(1, 1)).toMatchInlineSnapshot(\`2\`);
  });
}
`;
