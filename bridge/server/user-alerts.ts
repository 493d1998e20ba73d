// Rings the bell and sends a desktop notification when a terminal starts to need the user, unless they are in its pane.
import path from 'node:path';
import { logError } from '../../common/debug-log.ts';
import { sanitizeLine } from '../../common/text.ts';
import { BEL, findProcessTty, writeBell } from '../mux/bell.ts';
import { PaneUnavailableError } from '../mux/multiplexer.ts';
import { stripTitlePrefix } from '../protocol/title.ts';
import { type DesktopNotification, sendDesktopNotification } from '../system/desktop-notification.ts';
import type { BridgeServer } from './bridge-server.ts';
import type { ManagedTerminal } from './managed-terminal.ts';

const MAX_TITLE_LENGTH = 120;
/** A program that redraws its prompt appears busy in between. Within this time, only input starts a new prompt. */
const SAME_PROMPT_WINDOW_MS = 60_000;

type AlertReason = 'review' | 'password' | 'crash';

export class UserAlerts {
  /** The current reason of each terminal. A change of it causes one alert. */
  private readonly reasons = new WeakMap<ManagedTerminal, AlertReason | undefined>();
  /** When each terminal's password prompt was last detected, as a value of `performance.now()`. */
  private readonly promptTimes = new WeakMap<ManagedTerminal, number>();

  constructor(private readonly server: BridgeServer) {
    server.registry.on('change', (terminal) => this.onTerminalChange(terminal));
  }

  private onTerminalChange(terminal: ManagedTerminal): void {
    const reason = getAlertReason(terminal);
    if (reason === this.reasons.get(terminal)) return;
    this.reasons.set(terminal, reason);
    if (!reason || (reason === 'password' && !this.recordPrompt(terminal))) return;
    this.sendAlert(terminal, reason).catch(logError(`cannot alert the user to ${terminal.id}`));
  }

  /** Returns whether the terminal's password prompt is a new one. */
  private recordPrompt(terminal: ManagedTerminal): boolean {
    const now = performance.now();
    const previousTime = this.promptTimes.get(terminal) ?? -Infinity;
    this.promptTimes.set(terminal, now);
    return terminal.process.lastInputAt > previousTime || now - previousTime > SAME_PROMPT_WINDOW_MS;
  }

  private async sendAlert(terminal: ManagedTerminal, reason: AlertReason): Promise<void> {
    const { launch, multiplexer, paneController } = terminal;
    const { bell, desktop } = launch.alerts ?? {};
    if ((!bell && !desktop) || !this.server.registry.isListed(terminal)) return;
    using _keepAlive = this.server.acquireKeepAlive();
    await using _driverReference = multiplexer && this.server.multiplexers.retainDriver(multiplexer);
    await multiplexer?.syncFocus?.().catch((error) => {
      if (!(error instanceof PaneUnavailableError)) logError('cannot update the focus')(error);
    });
    if (paneController.isOpen && paneController.pane?.hasUserFocus) return;
    await Promise.all([
      bell && ringBell(terminal).catch(logError('cannot ring the bell')),
      desktop &&
        sendDesktopNotification(createNotification(terminal, reason), launch.origin.env).catch(
          logError('cannot send a desktop notification'),
        ),
    ]);
  }
}

function getAlertReason(terminal: ManagedTerminal): AlertReason | undefined {
  const { state, inputState, process } = terminal;
  if (state.type === 'inReview') return 'review';
  if (state.type === 'exited') return isService(terminal) && !state.cause && process.exitCode ? 'crash' : undefined;
  return inputState.isSecret && state.type !== 'terminating' ? 'password' : undefined;
}

/** Every command of `ocz spawn` is persistent, including a build whose failure its caller reports. */
function isService({ isPersistent, clientIdentity, launch }: ManagedTerminal): boolean {
  return isPersistent && (clientIdentity.kind !== 'script' || launch.name !== undefined);
}

async function ringBell({ multiplexer, paneController, subscriptions, launch }: ManagedTerminal): Promise<void> {
  const devices = await multiplexer?.listBellDevices?.();
  if (devices) {
    await Promise.all(devices.map(writeBell));
  } else if (paneController.isOpen) {
    paneController.pane?.tty.write(BEL);
  } else if (subscriptions.owners.length > 0) {
    // Without an owner, the agent has exited, and its pid may belong to another process.
    const device = findProcessTty(launch.origin.pid);
    if (device) await writeBell(device);
  }
}

/** It contains no output, and `launch.title` contains no secret. */
function createNotification({ project, launch, process }: ManagedTerminal, reason: AlertReason): DesktopNotification {
  const bodies = {
    review: 'A sudo request is waiting for your review.',
    password: 'A password prompt is waiting for you.',
    crash: `The service has crashed with exit code ${process.exitCode}.`,
  };
  const title = sanitizeLine(
    `${path.basename(project)}: ${launch.name ?? stripTitlePrefix(launch.title)}`,
    MAX_TITLE_LENGTH,
  );
  return { title, body: bodies[reason] };
}
