export const EXIT = { complete: 0, gateFailed: 1, badInput: 2, incomplete: 3 } as const;
