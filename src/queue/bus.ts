import { EventEmitter } from "node:events";

/** A channel whose messages are `T`, which must survive JSON. */
export interface Topic<T> {
  readonly name: string;
  readonly message?: T;
}

export const defineTopic = <T>(name: string): Topic<T> => ({ name });

/**
 * Tells every process what has just happened, in the order published. A message can be missed while a connection is
 * down, so it only ever hurries along what a listener could also learn from the database.
 */
export interface Bus {
  publish<T>(topic: Topic<T>, message: T): void;
  /** Returns the function that unsubscribes. */
  subscribe<T>(topic: Topic<T>, listener: (message: T) => void): () => void;
}

/** Published when messages may have been missed. Listeners read the database again. */
export const messagesMissed = defineTopic<null>("messages-missed");

export function createLocalBus(): Bus {
  const emitter = new EventEmitter().setMaxListeners(0);
  return {
    publish: (topic, message) => void emitter.emit(topic.name, message),
    subscribe(topic, listener) {
      emitter.on(topic.name, listener);
      return () => void emitter.off(topic.name, listener);
    },
  };
}
