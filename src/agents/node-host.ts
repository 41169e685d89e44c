import { MODULE_HOST } from '../system/module-host.ts';
import { REPLY_MARK } from './host-protocol.ts';
import { NODE_TAGGING } from './tagging.ts';

export const NODE_HOST = `${MODULE_HOST}${NODE_TAGGING}
process.execArgv = [];
const channel = new (require('node:net').Socket)({ fd: 3 });
const send = (json) => channel.write('${REPLY_MARK}' + json + '\\n');
async function whole(answer) {
  if (!answer?.[Symbol.asyncIterator] && answer?.[Symbol.toStringTag] !== 'Generator') return answer;
  const pieces = [];
  for await (const piece of answer) {
    if (typeof piece !== 'string') throw new TypeError('it yields something other than text');
    pieces.push(piece);
  }
  return pieces.join('');
}
let call;
// Node opens these at their first use, and they would then pass for work that a call has left.
void [process.stdout, process.stderr];
// How many timers, sockets and the like kept the process alive before the last call.
let activeBefore;
const active = () => process.getActiveResourcesInfo().filter((kind) => kind !== 'Immediate').length;
async function isBusyAfter(ms) {
  const until = performance.now() + ms;
  await new Promise(setImmediate);
  while (active() > activeBefore && performance.now() < until) {
    await new Promise((resolve) => setTimeout(resolve, 1).unref());
  }
  return active() > activeBefore;
}
const sendMetered = async (json) => send(json.slice(0, -1) + ',"isBusy":' + (await isBusyAfter(0)) + '}');
let line = '';
// One line comes at a time. It is not read with readline, whose later versions also break at U+2028.
channel.setEncoding('utf8').on('close', () => process.exit()).on('data', async (text) => {
  line += text;
  if (!text.endsWith('\\n')) return;
  const input = JSON.parse(line);
  line = '';
  if (typeof input === 'number') return send(JSON.stringify({ isBusy: await isBusyAfter(input) }));
  activeBefore = active();
  if (call) return call(input);
  try {
    const answer = async (request) => whole(await agent(request));
    // Before the agent's own code, which may change the variables.
    const handler = input.metered ? tagging(answer) : answer;
    const agent = await load(input, input.name);
    // Node loads the code behind fetch at its first use, which would be inside the first call.
    if (input.metered) await new Response('').text();
    call = await serve(handler, input.metered ? sendMetered : send);
    send('{}');
  } catch (error) {
    send(JSON.stringify({ crash: String(error?.message ?? error) }));
  }
});`;
