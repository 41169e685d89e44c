// Calls code that was written for promptfoo, with the arguments that promptfoo gives it.
// harnessbench uses it for `promptfoo` checks and `transform`. `harnessbench import` puts a copy beside a spec that has
// custom providers or prompt functions: its default export is an agent, and the model's `extra` says what to call.
import { execFile, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

/** The code could not be reached at all, which says nothing about the output. */
class SetupError extends Error {}

const PYTHON_HOST = String.raw`
import importlib.util, json, math, os, queue, sys, textwrap, threading
requests, replies = os.fdopen(os.dup(0), 'rb'), os.fdopen(os.dup(1), 'wb')
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.dont_write_bytecode = True
inbox, modules = queue.Queue(), {}

def listen():  # Ends the process with its parent, even in the middle of an endless loop.
    for line in requests:
        inbox.put(json.loads(line))
    os._exit(0)

def function_of(code=None, path=None, name=None):
    if code is not None:
        body = textwrap.dedent(code) if '\n' in code else 'return ' + code
        scope = {'json': json, 'math': math}
        exec('def main(output, context):\n' + textwrap.indent(body, '    '), scope)
        return scope['main']
    if path not in modules:
        sys.path.insert(0, os.path.dirname(path))
        spec = importlib.util.spec_from_file_location(os.path.basename(path)[:-3], path)
        module = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(spec.name, module)
        spec.loader.exec_module(module)
        modules[path] = module
    target = modules[path]
    for part in name.split('.'):
        target = getattr(target, part)
    return target

threading.Thread(target=listen, daemon=True).start()
while True:
    request, function = inbox.get(), None
    try:
        function = function_of(**request['target'])
        result = function(*request['args'])
        if hasattr(result, '__await__'):
            import asyncio
            result = asyncio.run(result)
        reply = json.dumps({'result': result}, default=lambda v: v.tolist() if hasattr(v, 'tolist') else vars(v), allow_nan=False)
    except BaseException as error:
        setup = isinstance(error, ImportError) or (function is None and 'path' in request['target'])
        reply = json.dumps({'error': '%s: %s' % (type(error).__name__, error), 'setup': setup})
    replies.write(reply.encode() + b'\n')
    replies.flush()
`;

let python;

/** One process serves all calls, which come one at a time. */
function callPython(target, args, place) {
  if (!python) {
    const own = join(place.folder, '.venv/bin/python');
    const program = process.env.PROMPTFOO_PYTHON ?? place.python ?? (existsSync(own) ? own : 'python3');
    const child = spawn(program, ['-c', PYTHON_HOST], { stdio: ['pipe', 'pipe', 'ignore'] });
    const host = { child, received: '' };
    const end = (cause) => {
      if (python === host) python = undefined;
      host.settle?.({ error: `${program} stopped: ${cause}`, setup: true });
    };
    child.on('error', ({ message }) => end(message)).on('close', (code, signal) => end(signal ?? `exit ${code}`));
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (text) => {
      host.received += text;
      if (!text.endsWith('\n')) return;
      host.settle(JSON.parse(host.received));
      host.received = '';
    });
    python = host;
  }
  return new Promise((done, fail) => {
    python.settle = ({ result, error, setup }) =>
      error ? fail(new (setup ? SetupError : Error)(error)) : done(result);
    python.child.stdin.write(`${JSON.stringify({ target, args })}\n`);
  });
}

/** `file` is a path, or `PATH:FUNCTION`. A Python file without one has `usualName`. */
async function functionIn(file, usualName, place) {
  const [, relative, name] = /^(.+?)(?::([\w$.]+))?$/s.exec(file);
  const path = resolve(place.folder, relative);
  if (path.endsWith('.py')) return (...args) => callPython({ path, name: name ?? usualName }, args, place);
  try {
    const isCompiled = place.compiler && /\.[cm]?ts$/.test(path);
    const module = isCompiled
      ? await createRequire(path)(place.compiler).createJiti(path, { fsCache: false }).import(path)
      : await import(pathToFileURL(path).href);
    const main = module.default?.default ?? module.default ?? module;
    const found = name ? (module[name] ?? module.default?.[name]) : main;
    if (typeof found === 'function') return found;
    throw new Error(`it exports no function${name ? ` named ${name}` : ''}`);
  } catch (error) {
    throw new SetupError(`${relative} could not be loaded: ${error.message}`);
  }
}

/** Inline code reaches `require` through `process.mainModule`. */
function inline(parameters, body, place) {
  const shim = Object.create(process, { mainModule: { value: { require: createRequire(join(place.folder, '_')) } } });
  return new Function('process', `return function (${parameters}) {\n${body}\n}`)(shim);
}

const isFile = (code) => /^\.\.?\/[^\n(){};]*\.(py|[cm]?[jt]s)(:[\w$.]+)?$/.test(code);

/** The test's variables among a case's fields. `import` starts its own columns with two underscores. */
function varsOf(fields = {}) {
  const own = Object.entries(fields).filter(([name]) => !/^(id$|tags$|__(?!var_))/.test(name));
  return Object.fromEntries(own.map(([name, value]) => [name.replace(/^__var_/, ''), value]));
}

function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A provider's output need not be text. The harness's `evidence` has the value, or says that the text is JSON. */
function outputOf({ output, evidence, isNarrowed }) {
  if (isNarrowed) return output;
  return evidence?.value ?? (evidence?.is_json ? parseJson(output) : undefined) ?? output;
}

function contextOf({ case: fields, evidence, output }, config) {
  const vars = varsOf(fields);
  const test = { vars, metadata: fields.__metadata ?? {}, description: fields.id };
  const metadata = evidence?.metadata ?? {};
  return { vars, test, config, metadata, prompt: evidence?.prompt, providerResponse: { output, metadata } };
}

async function transformed(value, code, context, place) {
  const change = isFile(code)
    ? await functionIn(code, 'get_transform', place)
    : inline('output, context', code.includes('\n') ? code : `return ${code}`, place);
  const result = await change(value, context);
  if (result === undefined || result === null) throw new Error('it returned nothing');
  return result;
}

/** One line is an expression, perhaps after declarations. Several lines must `return`. */
function assertionOf(code, place) {
  const compile = (body) => inline('output, context', body, place);
  if (code.trimEnd().includes('\n')) return compile(code);
  const line = code.trim().replace(/;+$/, '');
  if (!/^(const|let|var)\s/.test(line)) return compile(`return ${line}`);
  for (const { index } of [...line.matchAll(/;/g)].reverse()) {
    try {
      return compile(`${line.slice(0, index)}; return (${line.slice(index + 1)}\n)`);
    } catch {
      // That semicolon is inside a string or a block.
    }
  }
  return compile(line);
}

function editDistance(a, b) {
  let row = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + Number(a[i] !== b[j])));
    row = next;
  }
  return row[b.length];
}

const textOf = (value) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

async function resultOf(assertion, output, context, place) {
  const { javascript, python: code, levenshtein, threshold } = assertion;
  if (levenshtein !== undefined) {
    const distance = editDistance(textOf(output), String(levenshtein));
    const pass = distance <= (threshold ?? 5);
    return { pass, reason: `the edit distance is ${distance}` };
  }
  const source = String(javascript ?? code);
  if (javascript !== undefined)
    return (isFile(source) ? await functionIn(source, '', place) : assertionOf(source, place))(output, context);
  const given = await (isFile(source)
    ? (await functionIn(source, 'get_assert', place))(output, context)
    : callPython({ code: source }, [output, context], place));
  const result =
    typeof given === 'string' ? parseJson(/^(true|false)$/i.test(given) ? given.toLowerCase() : given) : given;
  if (typeof result !== 'object' || result === null) return result;
  return { ...result, pass: (result.pass ?? result.pass_) && !(result.score < threshold) };
}

function markOf(result, { threshold, not = false, scored }) {
  const isObject = typeof result?.pass === 'boolean';
  if (!isObject && typeof result !== 'boolean' && !Number.isFinite(result))
    throw new Error(`it returned ${textOf(result) || 'nothing'}, and not true, false, a number or { pass, score }`);
  const hasThreshold = typeof result === 'number' && threshold !== undefined;
  const holds = isObject ? result.pass : hasThreshold ? result >= threshold : result > 0;
  const pass = Number(holds !== not);
  const score = isObject ? Number(result.score ?? pass) : typeof result === 'number' ? result : pass;
  const reason = (isObject && result.reason) || `returned ${isObject ? result.pass : result}`;
  return { score: scored ? Math.min(1, Math.max(0, score)) : pass, reason: String(reason) };
}

/** Applies `input.transform`, or else `input.assertion`. Code that throws on an output fails that output. */
export async function check(input, place) {
  const { transform, assertion } = input;
  const context = contextOf(input, assertion?.config);
  try {
    let value = outputOf(input);
    if (assertion) return markOf(await resultOf(assertion, value, context, place), assertion);
    for (const code of transform) value = await transformed(value, code, context, place);
    return { found: value };
  } catch (error) {
    if (error instanceof SetupError) throw error;
    return { score: 0, reason: `the ${assertion ? 'code' : 'transform'} failed: ${error?.message ?? error}` };
  }
}

/** Fills in `{{name}}` and `{{name | dump}}`, in every text of a value. `import` has worked out all other Nunjucks. */
function filled(value, vars, encode = String) {
  if (Array.isArray(value)) return value.map((item) => filled(item, vars));
  if (typeof value === 'object' && value !== null)
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filled(item, vars)]));
  if (typeof value !== 'string') return value;
  return value.replace(/\{\{\s*([\w.]+)\s*(\|\s*dump\s*)?\}\}/g, (_, path, dump) => {
    const found = path.split('.').reduce((whole, key) => whole?.[key], vars);
    if (dump) return JSON.stringify(found) ?? '';
    return path.startsWith('__text') ? found : encode(found ?? '');
  });
}

function withNestedJson(value) {
  if (typeof value === 'string') return (/^\s*[[{]/.test(value) && parseJson(value)) || value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withNestedJson);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withNestedJson(item)]));
}

function bodyOf(template, vars, isJson) {
  const body = filled(template, vars);
  if (typeof body !== 'string') return JSON.stringify(withNestedJson(body));
  if (!isJson || parseJson(body) !== undefined) return body;
  return filled(template, vars, (value) => JSON.stringify(String(value)).slice(1, -1));
}

async function callHttp({ url, method = 'GET', headers = {}, queryParams, body, transformResponse }, vars, place) {
  const address = new URL(filled(url, vars));
  for (const [name, value] of Object.entries(filled(queryParams ?? {}, vars))) address.searchParams.append(name, value);
  const sent = new Headers(filled(headers, vars));
  const hasBody = body !== undefined && method.toUpperCase() !== 'GET';
  if (hasBody && !sent.has('content-type'))
    sent.set('content-type', `application/${typeof body === 'string' ? 'x-www-form-urlencoded' : 'json'}`);
  const response = await fetch(address, {
    method,
    headers: sent,
    body: hasBody ? bodyOf(body, vars, /json/.test(sent.get('content-type'))) : undefined,
    redirect: 'error',
  });
  const text = await response.text();
  if (response.status >= 500 || [401, 403, 404, 429].includes(response.status))
    throw new Error(`HTTP ${response.status}: ${text.slice(0, 300)}`);
  const json = parseJson(text) ?? null;
  if (!transformResponse) return { output: json || text };
  const code = transformResponse.trim().replace(/;$/, '');
  const context = { response: { status: response.status, headers: Object.fromEntries(response.headers), data: text } };
  const read = isFile(code)
    ? await functionIn(code, '', place)
    : inline('json, text, context', `return (${code}\n)`, place);
  const first = await read(json, text, context);
  const result = typeof first === 'function' ? await first(json, text, context) : first;
  if (result === undefined) throw new Error(`transformResponse finds nothing in ${text.slice(0, 300)}`);
  return typeof result === 'object' && result !== null && ('output' in result || 'error' in result)
    ? result
    : { output: result };
}

const providerInstances = new Map();

async function callProvider({ script, exec, http, config = {}, fields }, prompt, place) {
  const vars = varsOf(fields);
  const context = { vars, prompt: { raw: prompt, label: prompt }, test: { vars } };
  const options = {
    id: script ?? exec?.join(' '),
    config: { ...config, basePath: resolve(place.folder, config.basePath ?? '.') },
  };
  if (http) return callHttp(http, { ...fields, ...vars, prompt }, place);
  if (exec) {
    const args = [...exec.slice(1), prompt, JSON.stringify(options), JSON.stringify(context)];
    const running = promisify(execFile)(exec[0], args, { cwd: options.config.basePath });
    running.child.stdin.end();
    const { stdout } = await running.catch(({ stderr, code }) => Promise.reject(new Error(stderr || `exit ${code}`)));
    return { output: stdout.trim() };
  }
  if (!script) return { output: prompt, tokenUsage: { prompt: 0, completion: 0 }, cost: 0 };
  const Provider = await functionIn(script, 'call_api', place);
  if (/\.py(:|$)/.test(script)) return Provider(prompt, options, context);
  if (!providerInstances.has(script)) providerInstances.set(script, new Provider(options));
  return providerInstances.get(script).callApi(prompt, context);
}

/** `text` is the last message of the prompt, and `data` those before it. */
async function writePrompt({ prompt_function: file, config = {}, fields }, place) {
  const vars = varsOf(fields);
  const result = await (await functionIn(file, '', place))({ vars, provider: {}, config });
  const written = result?.prompt ?? result;
  if (/\{%/.test(textOf(written))) throw new Error(`${file} returned Nunjucks tags, which cannot be filled in here`);
  const isChat = typeof written !== 'string' || Array.isArray(parseJson(written));
  const prompt = filled(isChat && typeof written === 'string' ? parseJson(written) : written, vars);
  if (!Array.isArray(prompt)) return { text: textOf(prompt), data: [] };
  return { text: textOf(prompt.at(-1).content), data: prompt.slice(0, -1) };
}

/** promptfoo's output for a reply that calls tools, which has another shape for each API. */
function withCalls(content, calls, api) {
  const each = (shape) => calls.map(({ name, arguments: given }, at) => shape(`call_${at}`, name, given));
  const joined = (separator, shape) => [content, ...each(shape).map(textOf)].filter(Boolean).join(separator);
  if (api === 'anthropic') return joined('\n\n', (id, name, input) => ({ type: 'tool_use', id, name, input }));
  if (api === 'responses')
    return joined('\n', (id, name, given) => ({ type: 'function_call', call_id: id, name, arguments: textOf(given) }));
  if (api === 'google')
    return [...(content ? [{ text: content }] : []), ...each((_, name, args) => ({ functionCall: { name, args } }))];
  const tool_calls = each((id, name, given) => ({
    id,
    type: 'function',
    function: { name, arguments: textOf(given) },
  }));
  return content ? { role: 'assistant', content, tool_calls } : tool_calls;
}

export default async function agent({ messages, extra = {} }) {
  const place = { folder: dirname(fileURLToPath(import.meta.url)), python: extra.config?.pythonExecutable };
  const free = { usage: { input: 0, output: 0 }, cost: 0 };
  if (extra.prompt_function) return { ...(await writePrompt(extra, place)), ...free };
  const prompt = messages.length === 1 ? messages[0].content : JSON.stringify(messages, null, 2);
  const response = await callProvider(extra, prompt, place);
  if (response?.error) throw new Error(textOf(response.error));
  if (response?.output === undefined) throw new Error('the provider returned no `output`');
  const { tokenUsage, cost, metadata } = response;
  const context = { vars: varsOf(extra.fields), metadata };
  const said = extra.is_json ? (parseJson(response.output) ?? response.output) : response.output;
  const given = extra.tool_calls?.length ? withCalls(response.output, extra.tool_calls, extra.api) : said;
  const value = extra.transform ? await transformed(given, extra.transform, context, place) : given;
  const counts = { input: tokenUsage?.prompt, output: tokenUsage?.completion };
  const usage = Object.values(counts).every(Number.isInteger) ? counts : undefined;
  return { text: textOf(value), data: { value, metadata: metadata ?? {} }, usage, cost };
}
