import assert from 'node:assert/strict';
import { times } from '../linear/client/setup';
import { feature, readFeatures as read, spec } from './setup';

const tagged = (title: string, attributes = '', inner = '') =>
  `<feature ${attributes}><title>${title}</title>${inner}</feature>\n`;
const lastBlockers = (text: string) => read(text).issues.at(-1)!.blockedBy;

describe('The dependencies in a spec', () => {
  const numberings = {
    'an index': (n, title) => tagged(title, `index="${n}"`),
    'a padded number': (n, title) => tagged(title, `number='0${n}'`),
    'an index tag': (n, title) => tagged(title, '', `<index>${n}</index>`),
    'an id with a prefix': (n, title) => tagged(title, `id="SHOP-00${n}"`),
    'an index, over the tag’s number': (n, title) => `<feature_${5 - n} index="${n}" name="${title}"/>`,
    'a number in the title': (n, title) => tagged(`${n}. ${title}`),
    'an index after long attributes': (n, title) =>
      tagged(title, `files="${'a,'.repeat(900)}" to="a > b" index="${n}"`),
  };
  for (const [name, write] of Object.entries(numberings)) {
    it(`go by ${name}, and not by the place in the file`, () => {
      const text = [write(1, 'A'), write(4, 'D'), write(2, 'B'), write(3, 'C'), tagged('Z', 'depends_on="2"')];
      assert.match(lastBlockers(text.join('\n')).join(), /^(2 )?b$/);
    });
  }

  const SHOP = ['Cart', 'Pay, ship and track', 'Search']
    .map((title, index) => tagged(title, `id="REQ-1.${index + 1}"`))
    .join('');
  const [cart, pay, search] = ['cart', 'pay ship and track', 'search'];
  const written: [string, string[]][] = [
    ['REQ-1.1 (Cart)', [cart]],
    ['REQ-1.1 (the basket, and its total), req-1.3: finding', [cart, search]],
    ['Basket (REQ-1.1)', [cart]],
    ['- REQ-1.1 - Basket\n- REQ-1.3 Finding', [cart, search]],
    ['Needs REQ-1.3 to be finished.', [search]],
    ['REQ-1.1 REQ-1.3', [cart, search]],
    ['["REQ-1.1", "REQ-1.3"]', [cart, search]],
    ['REQ-1.1 to REQ-1.3', [cart, pay, search]],
    ['Search, Pay, ship and track, Cart', [search, pay, cart]],
    ['<dependency>REQ-1.1</dependency><dependency ref="REQ-1.3"/>', [cart, search]],
    ['<feature id="REQ-1.1"/>', [cart]],
    ['REQ-1.1</dependencies><depends_on>Search</depends_on><dependencies>', [cart, search]],
    ['None (it comes first)', []],
  ];
  for (const [text, keys] of written) {
    it(`are all linked in ${JSON.stringify(text)}`, () => {
      const { issues, remarks } = read(SHOP + feature('Z', { dependencies: text }));
      assert.deepEqual([issues.length, issues[3].blockedBy, remarks], [4, keys, []]);
    });
  }

  it('are named, in one remark, when they are no feature’s', () => {
    const strangers = ['REQ-1.10', 'REQ-11', '2', 'stripe', 'React (1.1)', '2 factor login'];
    const { issues, remarks } = read(SHOP + feature('Z', { dependencies: `Cart, ${strangers.join(', ')}` }));
    assert.deepEqual([issues[3].blockedBy, remarks.length], [[cart], 1]);
    for (const name of strangers) assert.ok(remarks[0].includes(`“Z” waits for “${name}”`), name);
  });

  it('are named when they are those of a whole group', () => {
    const { remarks } = read(`<phase name="Pay" depends_on="Cart">${feature('A')}${feature('B')}</phase>`);
    assert.match(remarks.join(), /^Not linked[^;]*“Pay” waits for “Cart”\.$/);
  });

  it('go by the place in the file where nothing is numbered', () => {
    assert.deepEqual(
      lastBlockers('<feature name="OAuth2: login"/><feature name="B"/><feature name="Z" depends_on="2"/>'),
      ['b'],
    );
  });

  it('tell a range from a number with a dot, and may point forwards', () => {
    const numbered = ['1', '2', '3', '1.3'].map((id) => tagged(`N${id}`, `id="${id}"`)).join('');
    assert.deepEqual(lastBlockers(numbered + tagged('Z', 'depends_on="1-3"')), ['n1', 'n2', 'n3']);
    assert.deepEqual(lastBlockers(numbered + tagged('Z', 'depends_on="1 3"')), ['n1', 'n3']);
    assert.deepEqual(lastBlockers(tagged('A', 'blocks="Z"') + tagged('Z')), ['a']);
  });

  it('stay in their category where numbers start again, and are not guessed from outside it', () => {
    const group = (name: string) =>
      `<category name="${name}">${tagged(`${name}1`, 'index="1"')}${tagged(`${name}2`, 'depends_on="1"')}</category>`;
    const { issues, remarks } = read(group('a') + group('b') + tagged('Z', 'depends_on="1"'));
    assert.deepEqual(
      issues.map(({ blockedBy }) => blockedBy.join()),
      ['', 'a1', '', 'b1', ''],
    );
    assert.match(remarks.join(), /“Z” waits for “1”/);
  });
});

describe('What a spec says around its features', () => {
  it('gives them their label, unless they have their own', () => {
    const { issues, remarks } = read(`<project_specification name="Shop" status="done">
      <category name="Cart &amp; pay">${feature('A')}${feature('B', { category: 'own' })}
        <phase name="First">${feature('C')}</phase></category>
      <feature_list><category><name>Admin</name>${feature('D')}</category></feature_list>
      <feature_group><title>Search</title>${feature('E')}</feature_group>
      ${feature('F')}</project_specification>`);
    assert.deepEqual(
      [issues.map(({ category }) => category), remarks],
      [['Cart & pay', 'own', 'Cart & pay', 'Admin', 'Search', undefined], []],
    );
  });

  it('keeps P0 above P1, and P1 urgent where there is no P0', () => {
    const ranked = (...all: string[]) =>
      read(all.map((priority, index) => feature(`F${index}`, { priority })).join('')).issues.map((it) => it.priority);
    assert.deepEqual(ranked('P1', 'p0 (critical)', 'P2', 'P3', 'P4', 'High'), [2, 1, 3, 4, 4, 2]);
    assert.deepEqual(ranked('P1', 'P2', 'Must have', 'should', 'Could'), [1, 2, 2, 3, 4]);
  });

  it('unticks what is done or not wanted, with the reason, and nothing that only sounds so', () => {
    const { unticked, issues } = read(
      spec(
        `<out_of_scope><category name="Mobile">${feature('A')}</category></out_of_scope>`,
        `<implemented_features>${feature('B')}</implemented_features>`,
        `<section title="Non-goals (v1)">${feature('C')}</section>`,
        `<phase status="completed">${feature('D')}</phase>`,
        tagged('E', 'status="done"'),
        feature('F', { status: '✅ Shipped (March)' }),
        feature('G', { priority: 'Won’t have' }),
        tagged('H', 'implemented="true"'),
        ...['Completed orders', 'Built-in tools'].map((name) => `<category name="${name}">${feature(name)}</category>`),
        ...['not done', 'partially implemented', 'todo'].map((status) => feature(`Kept ${status}`, { status })),
        feature('Kept 2', { state: 'Closed tickets are grey', out_of_scope: 'Printing', done: 'false' }),
      ),
    );
    assert.equal(issues.length, 14);
    assert.deepEqual([...unticked.keys()], [...'abcdefgh']);
    assert.deepEqual([unticked.get('a'), unticked.get('e')], ['listed under <out_of_scope>', 'marked “done”']);
  });

  it('makes one remark of each kind, however many features it is about', () => {
    const untitled = (index: number) =>
      `<feature priority="soon" depends_on="Nowhere"><description>Does ${index % 100}</description></feature>`;
    const { issues, remarks } = read(times(273, untitled).join('\n'));
    assert.deepEqual([issues.length, remarks.length], [273, 4]);
    assert.match(remarks.join('\n'), /^273 features have no title.*\n273 features get no priority/);
  });
});
