// One reply in each API's wire format: reasoning, a text in two pieces and a tool call, for 100 tokens in (60 cached) and 30 out.
import { sse } from './support.ts';

const delta = (fields, finish_reason = null) => ({
  id: 'c1',
  object: 'chat.completion.chunk',
  model: 'm-2027',
  choices: [{ index: 0, delta: fields, finish_reason }],
});

export const CHAT_EVENTS = [
  delta({ role: 'assistant', content: '', reasoning_content: 'Think.' }),
  delta({ content: 'Grüße, ' }),
  delta({ content: '世界 🌍' }),
  delta({ tool_calls: [{ index: 0, id: 't1', type: 'function', function: { name: 'find', arguments: '' } }] }),
  delta({ tool_calls: [{ index: 0, function: { arguments: '{"q":' } }] }),
  delta({ tool_calls: [{ index: 0, function: { arguments: '"x"}' } }] }),
  delta({}, 'tool_calls'),
  {
    id: 'c1',
    choices: [],
    usage: {
      prompt_tokens: 100,
      completion_tokens: 30,
      total_tokens: 130,
      prompt_tokens_details: { cached_tokens: 60 },
      completion_tokens_details: { reasoning_tokens: 10 },
    },
  },
];

const block = (index, content_block, ...deltas) => [
  { type: 'content_block_start', index, content_block },
  ...deltas.map((fields) => ({ type: 'content_block_delta', index, delta: fields })),
  { type: 'content_block_stop', index },
];

export const ANTHROPIC_EVENTS = [
  {
    type: 'message_start',
    message: {
      id: 'm1',
      type: 'message',
      role: 'assistant',
      model: 'm-2027',
      content: [],
      usage: { input_tokens: 40, cache_read_input_tokens: 60, output_tokens: 1 },
    },
  },
  { type: 'ping' },
  ...block(
    0,
    { type: 'thinking', thinking: '', signature: '' },
    { type: 'thinking_delta', thinking: 'Think.' },
    { type: 'signature_delta', signature: 'signed' },
  ),
  ...block(
    1,
    { type: 'text', text: '' },
    { type: 'text_delta', text: 'Grüße, ' },
    { type: 'text_delta', text: '世界 🌍' },
  ),
  ...block(
    2,
    { type: 'tool_use', id: 't1', name: 'find', input: {} },
    { type: 'input_json_delta', partial_json: '{"q":' },
    { type: 'input_json_delta', partial_json: '"x"}' },
  ),
  {
    type: 'message_delta',
    delta: { stop_reason: 'tool_use' },
    usage: { input_tokens: null, output_tokens: 30, output_tokens_details: { thinking_tokens: 10 } },
  },
  { type: 'message_stop' },
];

export const RESPONSE_ITEMS = [
  { type: 'reasoning', id: 'rs1', summary: [{ type: 'summary_text', text: 'Think.' }], encrypted_content: 'signed' },
  {
    type: 'message',
    id: 'm1',
    role: 'assistant',
    status: 'completed',
    phase: 'final_answer',
    content: [{ type: 'output_text', text: 'Grüße, 世界 🌍', annotations: [] }],
  },
  { type: 'function_call', id: 'fc1', call_id: 't1', name: 'find', arguments: '{"q":"x"}' },
];

export const RESPONSE = {
  model: 'm-2027',
  status: 'completed',
  error: null,
  output: RESPONSE_ITEMS,
  usage: {
    input_tokens: 100,
    output_tokens: 30,
    input_tokens_details: { cached_tokens: 60 },
    output_tokens_details: { reasoning_tokens: 10 },
  },
};

export const RESPONSES_EVENTS = [
  { type: 'response.created', response: { status: 'in_progress', output: [] } },
  { type: 'response.output_text.delta', delta: 'Grüße, ' },
  { type: 'response.output_text.delta', delta: '世界 🌍' },
  ...RESPONSE_ITEMS.map((item) => ({ type: 'response.output_item.done', item })),
  { type: 'response.completed', response: RESPONSE },
];

const parts = (...list) => ({ role: 'model', parts: list });

export const GOOGLE_EVENTS = [
  { candidates: [{ content: parts({ text: 'Think.', thought: true }) }], usageMetadata: { promptTokenCount: 100 } },
  { candidates: [{ content: parts({ text: 'Grüße, ' }) }] },
  { candidates: [{ content: parts({ text: '世界 🌍' }) }] },
  {
    candidates: [
      {
        content: parts({ functionCall: { id: 't1', name: 'find', args: { q: 'x' } }, thoughtSignature: 'signed' }),
        finishReason: 'STOP',
      },
    ],
    usageMetadata: {
      promptTokenCount: 100,
      cachedContentTokenCount: 60,
      candidatesTokenCount: 20,
      thoughtsTokenCount: 10,
    },
    modelVersion: 'm-2027',
  },
];

export const lines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

export const STREAMS = {
  openai: sse(...CHAT_EVENTS, '[DONE]'),
  anthropic: sse(...ANTHROPIC_EVENTS),
  'openai-responses': sse(...RESPONSES_EVENTS),
  google: sse(...GOOGLE_EVENTS),
  ollama: lines(
    { message: { content: '', thinking: 'Think.' } },
    { message: { content: 'Grüße, ' } },
    { message: { content: '世界 🌍', tool_calls: [{ id: 't1', function: { name: 'find', arguments: { q: 'x' } } }] } },
    { message: { content: '' }, done: true, done_reason: 'stop', prompt_eval_count: 100, eval_count: 30 },
  ),
};
