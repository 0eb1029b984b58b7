// One test file for all the topics, so that the SDK and the engine are loaded once. Choose with `-t`.
import.meta.glob('./*.scenarios.ts', { eager: true })
