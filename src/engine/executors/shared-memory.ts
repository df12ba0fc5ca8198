import { isGiven, type Task } from '../task.js';

type TypedArrayClass = new (buffer: SharedArrayBuffer) => ArrayBufferView;

const copies = new WeakMap<object, unknown>();

/** The task with the typed arrays of its given values in shared memory: copied there once, not once for each job. */
export function withSharedMemory(task: Task): Task {
  if (isGiven(task)) return { ...task, value: share(task.value) };
  return { ...task, inputs: task.inputs.map(withSharedMemory) };
}

function share(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (!copies.has(value)) copies.set(value, sharedCopy(value));
  return copies.get(value);
}

function sharedCopy(value: object): unknown {
  if (ArrayBuffer.isView(value)) {
    if (value.buffer instanceof SharedArrayBuffer) return value;
    const buffer = new SharedArrayBuffer(value.byteLength);
    new Uint8Array(buffer).set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    return new (value.constructor as TypedArrayClass)(buffer);
  }
  if (Array.isArray(value)) return value.map(share);
  if (value.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, share(field)]));
}
