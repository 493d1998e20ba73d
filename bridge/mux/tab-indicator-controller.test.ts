import { setImmediate as nextIteration } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { type Tab, type TabBackend, TabIndicatorController } from './tab-indicator-controller.ts';

const EMOJIS = { idle: '🟢', running: '⚡', needsInput: '💬', done: '✅' };
const OTHER_EMOJIS = { idle: '[idle]', running: '[busy]', needsInput: '[input]', done: '[done]' };

describe.each([
  ['with tab ids', true],
  ['without tab ids', false],
])('%s', (_, hasTabIds) => {
  /** An in-memory multiplexer that notifies every bridge of each rename. Tab n contains the pane `p<n>`. */
  function createMultiplexer(...names: string[]) {
    const tabs: Tab[] = names.map((name, index) => ({
      id: hasTabIds ? String(index) : undefined,
      name,
      paneIds: [`p${index}`],
      isNamedAutomatically: false,
    }));
    const controllers: TabIndicatorController[] = [];
    const renames: string[] = [];
    const notifyBridges = () => setImmediate(() => controllers.forEach((controller) => controller.refresh()));
    const backend: TabBackend<Tab & { index: number }> = {
      listTabs: async () => tabs.map((tab, index) => ({ ...tab, index })),
      async renameTab({ index }, name, restoreAutomaticName) {
        Object.assign(tabs[index], { name, isNamedAutomatically: restoreAutomaticName });
        renames.push(name);
        notifyBridges();
        return name;
      },
    };
    async function waitUntilStable() {
      notifyBridges();
      for (let iteration = 0; iteration < 100; iteration++) await nextIteration();
      return tabs.map(({ name }) => name);
    }
    function addBridge(emojis = EMOJIS) {
      const controller = new TabIndicatorController(backend);
      controllers.push(controller);
      return async (state, paneId = 'p0', agent: object = controller) => {
        await controller.setIndicator(agent, paneId, state && { state, emojis, endedTurnCount: 0 });
        return waitUntilStable();
      };
    }
    return { tabs, renames, backend, addBridge, waitUntilStable };
  }

  test('shows the most urgent state of the agents in a tab, and removes it with the last agent', async () => {
    const setState = createMultiplexer('api', 'logs').addBridge();
    const secondAgent = {};
    expect(await setState('running')).toEqual(['api ⚡', 'logs']);
    expect(await setState('needsInput', 'p0', secondAgent)).toEqual(['api 💬', 'logs']);
    expect(await setState(undefined, 'p0', secondAgent)).toEqual(['api ⚡', 'logs']);
    expect(await setState(undefined)).toEqual(['api', 'logs']);
  });

  test.each([
    ['web', 'web ⚡'],
    ['api', 'api ⚡'],
    ['web 💬', 'web ⚡'],
    ['api ⚡v2', 'apiv2 ⚡'],
  ])('after the user renames the tab to "%s", its name is "%s"', async (userName, expectedName) => {
    const { tabs, addBridge, waitUntilStable } = createMultiplexer('api');
    await addBridge()('running');
    tabs[0].name = userName;
    expect(await waitUntilStable()).toEqual([expectedName]);
  });

  test.each([true, false])('a turn is not unviewed while the view is checked (viewed: %s)', async (isViewed) => {
    const check = Promise.withResolvers<boolean>();
    const { backend } = createMultiplexer('api');
    const controller = new TabIndicatorController({ ...backend, isTabViewed: () => check.promise });
    const update = controller.setIndicator(controller, 'p0', { state: 'idle', emojis: EMOJIS, endedTurnCount: 1 });
    await nextIteration();
    expect(controller.hasUnviewedTurn(controller)).toBe(false);
    check.resolve(isViewed);
    await update;
    expect(controller.hasUnviewedTurn(controller)).toBe(!isViewed);
  });

  test('follows a pane that moves to another tab', async () => {
    const { tabs, addBridge, waitUntilStable } = createMultiplexer('api', 'logs');
    await addBridge()('running');
    [tabs[0].paneIds, tabs[1].paneIds] = [[], ['p0']];
    expect(await waitUntilStable()).toEqual(['api', 'logs ⚡']);
  });

  test('restores a truncated title and automatic naming', async () => {
    const title = 'x'.repeat(100);
    const { tabs, addBridge } = createMultiplexer(title);
    tabs[0].isNamedAutomatically = true;
    const setState = addBridge();
    await setState('running');
    expect(await setState('idle')).toEqual([`${'x'.repeat(87)}… 🟢`]);
    await setState(undefined);
    expect(tabs[0]).toMatchObject({ name: title, isNamedAutomatically: true });
  });

  test('repeats an unconfirmed rename that had no effect', async () => {
    const { backend, addBridge } = createMultiplexer('api');
    const setState = addBridge();
    await setState('running');
    const { renameTab } = backend;
    backend.renameTab = async () => void (backend.renameTab = renameTab);
    expect(await setState('idle')).toEqual(['api 🟢']);
  });

  test('with two bridges in one tab, each state change causes one rename', async () => {
    const { renames, addBridge } = createMultiplexer('api');
    const [setFirstState, setSecondState] = [addBridge(), addBridge()];
    await setFirstState('running');
    await setSecondState('idle');
    await setFirstState('needsInput');
    expect(renames).toEqual(['api ⚡', 'api 🟢', 'api 💬']);
    expect(await setFirstState(undefined)).toEqual(['api 🟢']);
    expect(await setSecondState(undefined)).toEqual(['api']);
  });

  test('a bridge with an empty indicator does not keep removing that of another bridge', async () => {
    const { renames, addBridge } = createMultiplexer('api');
    await addBridge({ ...EMOJIS, idle: '' })('idle');
    await addBridge()('running');
    expect(renames).toEqual(['api ⚡']);
  });

  test.each([
    ['different indicator settings', ['api'], OTHER_EMOJIS, 'p0'],
    ['different indicator settings and a long title', ['x'.repeat(100)], OTHER_EMOJIS, 'p0'],
    ['equal names in different tabs', ['api', 'api'], EMOJIS, 'p1'],
  ])('two bridges stop renaming with %s', async (_, names, secondEmojis, secondPaneId) => {
    const { renames, addBridge, waitUntilStable } = createMultiplexer(...names);
    await addBridge()('running');
    await addBridge(secondEmojis)('running', secondPaneId);
    const renameCount = renames.length;
    await waitUntilStable();
    expect(renames).toHaveLength(renameCount);
  });
});
