// The parts of the SDK that we use. Its whole client would bring every other API along, at twice the size.
export { BaseAnthropic } from '@anthropic-ai/sdk/client';
export { AnthropicError, APIConnectionError, APIConnectionTimeoutError, APIError } from '@anthropic-ai/sdk/core/error';
export { Messages } from '@anthropic-ai/sdk/resources/messages/messages';
export { Models } from '@anthropic-ai/sdk/resources/models';
