// What a script on the audio thread finds in its scope.
declare const sampleRate: number;
declare const currentFrame: number;
declare class AudioWorkletProcessor { port: MessagePort }
declare function registerProcessor(name: string, kind: new () => AudioWorkletProcessor): void;
