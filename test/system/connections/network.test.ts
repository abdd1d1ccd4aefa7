import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listModels } from '../../../src/agent/anthropic/catalog';
import { createNetwork, type NetworkSettings } from '../../../src/base/connections/network';
import { proxyFor } from '../../../src/base/connections/proxy-rules';
import { describeFailure, Failure, failureInfoSchema } from '../../../src/base/failure';
import { checkSetting } from '../../../src/base/settings';
import { isOutOfReach } from '../../../src/linear/issues/directory';
import { nextSyncAt } from '../../../src/linear/issues/sync';
import { willBeResent } from '../../../src/linear/writes';
import { pausesRun } from '../../../src/runs/control';
import { type Company, startCompany } from '../../stand-ins/company';
import { serve } from '../../stand-ins/http';
import { tempFolder } from '../../support/temp';
import { useStandIns } from '../../unit/stand-ins/setup';

const networkWith = (env: Record<string, string>, settings: Partial<NetworkSettings> = {}) =>
  createNetwork(() => ({ variables: (name) => env[name], proxy: '', noProxy: [], certificates: '', ...settings }));

const failureOf = (promise: Promise<unknown>) => promise.then(() => assert.fail('It did not fail'), describeFailure);

describe('A company’s network', () => {
  const t = useStandIns();
  let company: Company;
  let urls: { anthropic: string; linear: string; local: string };
  before(async () => {
    company = await startCompany();
    urls = {
      anthropic: await company.publish('anthropic.invalid', t.anthropic.url),
      linear: await company.publish('linear.invalid', t.linear.url),
      local: await company.publish('localhost', t.anthropic.url),
    };
  });
  beforeEach(() => company.reset());
  after(() => company.close());

  const usual = () => ({ HTTPS_PROXY: company.proxy, NODE_EXTRA_CA_CERTS: company.certificateFile });
  const models = ({ fetch }, url = urls.anthropic) => listModels({ key: t.anthropic.apiKey, url, fetch });
  const viewer = ({ fetch }, url = urls.linear) => t.connect({ url, fetch }).viewer();

  it('is left through the proxy, however that is named', async () => {
    const { proxy, certificateFile } = company;
    const given = [
      [{ HTTPS_PROXY: proxy }],
      [{ https_proxy: `${proxy}/`, HTTPS_PROXY: '' }],
      [{ HTTP_PROXY: proxy.replace('http://', '') }],
      [{ HTTPS_PROXY: await company.secureProxy() }],
      [{ HTTPS_PROXY: 'not an address' }, { proxy }],
    ];
    for (const [env, settings] of given) {
      company.reset();
      const network = networkWith({ ...env, SSL_CERT_FILE: certificateFile }, settings);
      await models(network);
      await viewer(network);
      assert.deepEqual([...new Set(company.tunnels)], ['anthropic.invalid', 'linear.invalid']);
    }
  });

  it('logs in to the proxy, and never repeats the password', async () => {
    company.rules.login = 'corp\\ann:p@ss#word';
    const as = (login: string) => networkWith({ ...usual(), HTTPS_PROXY: company.proxy.replace('//', `//${login}@`) });
    await models(as('corp%5Cann:p%40ss%23word'));
    assert.match((await failureOf(models(networkWith(usual())))).message, /wants a login .* HTTPS_PROXY/);
    for (const login of ['ann:sunflower', 'ann:sunflower#1']) {
      const { fix, message } = await failureOf(models(as(login)));
      assert.equal(fix, 'proxy');
      assert.match(message, /rejected your login|percent-encoded/);
      assert.doesNotMatch(message, /sunflower/);
    }
    const inSettings = createNetwork(() => checkSetting('network.proxy', 'http://ann:sunflower@proxy.invalid'));
    assert.match((await failureOf(viewer(inSettings))).message, /network.proxy is not valid.*not belong in settings/);
  });

  it('keeps this machine and the listed hosts away from the proxy', async () => {
    const network = networkWith({ ...usual(), HTTP_PROXY: company.proxy });
    await models(network, t.anthropic.url);
    await models(network, urls.local);
    assert.deepEqual(company.tunnels, []);

    function isProxied(host: string, env: Record<string, string>, noProxy: string[] = []) {
      const { HTTPS_PROXY, NO_PROXY } = networkWith({ ...usual(), ...env }, { noProxy }).variables();
      return proxyFor(new URL(`https://${host}`), { https: HTTPS_PROXY, http: '', noProxy: NO_PROXY }) !== undefined;
    }
    for (const list of ['corp.test', '.corp.test', '*.corp.test', 'a.test, CORP.test', 'a.test corp.test', '*']) {
      assert.equal(isProxied('ai.corp.test', { NO_PROXY: list }), false, list);
      assert.equal(isProxied('ai.corp.test', { no_proxy: list }), false, list);
      assert.equal(isProxied('ai.corp.test', { NO_PROXY: 'b.test' }, [list]), false, list);
    }
    assert.equal(isProxied('10.1.2.3', { NO_PROXY: '10.0.0.0/8' }), false);
    assert.equal(isProxied('notcorp.test', { NO_PROXY: 'corp.test' }), true);
  });

  it('carries Linear’s images both ways', async () => {
    const asked: string[] = [];
    const network = networkWith(usual());
    const fetch = (url, init) => (asked.push(init.method ?? 'GET'), network.fetch(url, init));
    const stored = await t.connect({ fetch }).uploadJpeg(Buffer.from('a picture').toString('base64'));
    const address = new URL(new URL(stored).pathname, urls.linear).href;
    await assert.rejects(t.connect({ url: urls.linear, fetch }).image(address), /image/);
    assert.deepEqual([asked, company.tunnels], [['POST', 'PUT', 'GET'], ['linear.invalid']]);

    const untrusting = t.connect({ url: urls.linear, fetch: networkWith({ HTTPS_PROXY: company.proxy }).fetch });
    assert.equal((await failureOf(untrusting.image(address))).fix, 'certificate');
  });

  it('names what only the user can mend, tries it once, and keeps the work waiting', async () => {
    const closed = await serve(async () => {});
    await closed.close();
    const faults = [
      [{ HTTPS_PROXY: company.proxy }, {}, 'certificate', /certificate of \w+.invalid is not trusted.*NODE_EXTRA_CA/],
      [usual(), { refuse: 403 }, 'proxy', /proxy at 127.0.0.1:\d+ refused to connect to \w+.invalid \(HTTP 403\)/],
      [usual(), { refuse: 407 }, 'proxy', /wants a login/],
      [{ HTTPS_PROXY: closed.url }, {}, 'proxy', /refused the connection. Check HTTPS_PROXY/],
      [{ HTTPS_PROXY: closed.url.replace('http', 'socks5') }, {}, 'proxy', /Name an http:\/\/ or https:\/\/ one/],
    ];
    for (const [env, rules, fix, message] of faults) {
      for (const ask of [models, viewer]) {
        company.reset();
        company.rules = rules;
        const failure = await failureOf(ask(networkWith(env)));
        assert.match(failure.message, message);
        assert.deepEqual([failure.kind, failure.fix], ['unauthorized', fix]);
        assert.ok(company.tunnels.length <= 1);
        assert.ok(isOutOfReach(new Failure(failure.kind, failure.message, failure)));
        assert.ok(pausesRun(failure) && willBeResent(failure) && nextSyncAt(0, failure) < Infinity);
      }
    }
  });

  it('names a certificate that is at fault where there is no proxy', async () => {
    assert.match((await failureOf(models(networkWith({}), urls.local))).message, /of localhost:\d+ is not trusted/);
    const misnamed = await company.publish('other.invalid', t.anthropic.url, 'another.invalid');
    assert.match((await failureOf(models(networkWith(usual()), misnamed))).message, /is not valid .*another.invalid/);
  });

  it('waits out a proxy that is in trouble, and names it', async () => {
    for (const [refuse, kind] of [
      [502, 'unavailable'],
      ['hang-up', 'offline'],
    ]) {
      company.reset();
      company.rules = { refuse };
      const failure = await failureOf(models(networkWith(usual())));
      assert.deepEqual([failure.kind, company.tunnels.length], [kind, 1]);
      assert.match(failure.message, /proxy at 127.0.0.1/);
    }
  });

  it('tells a proxy’s page from the service’s own refusal', async () => {
    const page = await serve(async (_, response) => void response.writeHead(403).end('<h1>Blocked by policy</h1>'));
    const failures = await Promise.all([models, viewer].map((ask) => failureOf(ask(networkWith({}), page.url))));
    await page.close();
    for (const { message, fix } of failures)
      assert.deepEqual([/blocked the request/.test(message), fix], [true, 'proxy']);
  });

  it('reads the certificates as they are exported, and says what is wrong with the file', async () => {
    const { certificate } = company;
    const folder = tempFolder({
      'der.cer': new X509Certificate(certificate).raw,
      'windows.crt': `\uFEFFsubject=Example Corp\r\n${certificate.replace(/\r?\n/g, '\r\n')}`,
      'utf16.crt': Buffer.from(`\uFEFF${certificate}`, 'utf16le'),
      'empty.pem': '',
    });
    const trusting = (name: string) => networkWith({}, { certificates: join(folder, name) });
    for (const name of ['der.cer', 'windows.crt', 'utf16.crt']) await models(trusting(name), urls.local);
    assert.match(
      (await failureOf(models(trusting('empty.pem'), urls.local))).message,
      /empty.pem, which holds no cert/,
    );

    const later = trusting('later.pem');
    assert.match((await failureOf(models(later, urls.local))).message, /network.certificates .* does not exist/);
    writeFileSync(join(folder, 'later.pem'), certificate);
    await models(later, urls.local);
    await models(networkWith({ SSL_CERT_FILE: join(folder, 'gone.pem') }), t.anthropic.url);
  });

  it('opens a stored failure whose fix only a newer version knows', () => {
    assert.equal(failureInfoSchema.parse({ kind: 'unauthorized', message: 'No.', fix: 'vpn' }).fix, undefined);
  });
});
