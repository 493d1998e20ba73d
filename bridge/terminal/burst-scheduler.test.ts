import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BurstScheduler } from './burst-scheduler.ts';

function createScheduler(readerCount: number) {
  vi.useFakeTimers({ toFake: ['performance', 'setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const scheduler = new BurstScheduler();
  const readers = Array.from({ length: readerCount }, () => ({
    readCount: 0,
    lastReadAt: 0,
    isThrottled: false,
    setThrottled(isThrottled) {
      this.isThrottled = isThrottled;
    },
  }));
  const readBurst = (reader) => {
    for (let count = 0; count < 100 && !reader.isThrottled; count++) scheduler.recordRead(reader, 4095, false);
  };
  return { scheduler, readers, readBurst, getStates: () => readers.map(({ isThrottled }) => isThrottled) };
}

test('a single burst is not throttled, and competing ones resume one at a time', async () => {
  const { readers, readBurst, getStates } = createScheduler(3);
  readers.forEach(readBurst);
  expect(getStates()).toEqual([false, true, true]);
  await yieldToEventLoop();
  expect(getStates()).toEqual([false, false, true]);
  await yieldToEventLoop();
  expect(getStates()).toEqual([false, false, false]);
});

test('input pauses a burst, and continuous input does not starve it', () => {
  const { scheduler, readers, readBurst, getStates } = createScheduler(2);
  scheduler.recordInput(readers[1]);
  readBurst(readers[0]);
  scheduler.recordRead(readers[1], 10, false);
  expect(getStates()).toEqual([true, false]);
  for (let step = 0; step < 2; step++) {
    scheduler.recordInput(readers[1]);
    vi.advanceTimersByTime(1);
  }
  expect(getStates()).toEqual([false, false]);
});
