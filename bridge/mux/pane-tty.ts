// A pane's tty, which the bridge opens by its device path to display output and to read the user's input.
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import tty from 'node:tty';

export interface Size {
  cols: number;
  rows: number;
}

/** A pane that is collapsed in a stack is smaller than this. Its program keeps its previous size. */
const MIN_USABLE_SIZE: Size = { cols: 10, rows: 3 };

interface TtyHandle {
  fd: number;
  getWindowSize(size: number[]): number;
}

interface PaneTtyEvents {
  /** The size or the focus may have changed. */
  layout: [];
  input: [];
  drain: [];
  close: [];
}

export class PaneTty extends EventEmitter<PaneTtyEvents> {
  /** Replaced by a driver whose multiplexer does not always set the pane's size on the tty. */
  correctSize = (size: Size): Size => size;
  private readonly stream: tty.ReadStream;

  constructor(device: string) {
    super();
    const fd = fs.openSync(device, fs.constants.O_RDWR | fs.constants.O_NOCTTY | fs.constants.O_NONBLOCK);
    // tty.WriteStream blocks, so one slow pane would stall the bridge. A ReadStream writes without blocking.
    this.stream = new tty.ReadStream(fd, { writable: true });
    // libuv opens the device again and does not close the first descriptor.
    if (this.handle?.fd !== fd) fs.closeSync(fd);
    this.stream
      .on('drain', () => this.emit('drain'))
      .on('end', () => this.destroy())
      .on('error', () => this.destroy())
      .on('close', () => this.emit('close'));
  }

  get closed(): boolean {
    return this.stream.destroyed;
  }

  /** The number of bytes that are queued for the pane. */
  get backlog(): number {
    return this.stream.writableLength;
  }

  /** Undefined while the pane is too small to run a program in. */
  get size(): Size | undefined {
    const { cols, rows } = this.correctSize(this.getDeviceSize());
    return cols >= MIN_USABLE_SIZE.cols && rows >= MIN_USABLE_SIZE.rows ? { cols, rows } : undefined;
  }

  /** False until the multiplexer has set the size of the new tty. */
  get hasDeviceSize(): boolean {
    return this.getDeviceSize().cols > 0;
  }

  /** Replaces the previous listener. Input that was typed before the first call is buffered in the tty. */
  readInput(onInput: (keys: Buffer) => void): void {
    this.stream.removeAllListeners('data');
    this.stream.on('data', onInput).on('data', () => this.emit('input'));
  }

  setInputPaused(isPaused: boolean): void {
    if (isPaused) this.stream.pause();
    else this.stream.resume();
  }

  write(data: Buffer | string, onWritten?: () => void): void {
    if (!this.closed) this.stream.write(data, onWritten);
  }

  destroy(): this {
    this.stream.destroy();
    return this;
  }

  private getDeviceSize(): Size {
    const size: number[] = [];
    this.handle?.getWindowSize(size);
    return { cols: size[0] ?? 0, rows: size[1] ?? 0 };
  }

  /** Node exposes the size only on a WriteStream, and only as it was when the stream was created. */
  private get handle(): TtyHandle | null {
    return (this.stream as unknown as { _handle: TtyHandle | null })._handle;
  }
}
