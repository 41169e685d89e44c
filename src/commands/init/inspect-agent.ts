// Guesses from an agent's source how it is called, and which vendor's model it calls. `init` writes the guess down for editing.

type Language = 'python' | 'js' | 'other';

/** What a function takes: harnessbench's own argument, the list of messages, or the question as text. */
type Takes = 'request' | 'messages' | 'text';

export interface AgentFunction {
  name: string;
  takes: Takes;
  /** The name under which it takes that: a field of its argument in JavaScript, or a keyword in Python. */
  field?: string;
}

/** Likely names of the way in, the likeliest first. */
const ENTRY_NAMES = [
  /^default$/,
  /^(answer|agent|run_?agent)$/i,
  /^(run|ask|chat|reply|respond|invoke|handler?|main)/i,
  /agent|answer/i,
];
const MESSAGES_NAME = /^(messages|history|conversation)$/;
const PYTHON_FUNCTION = /^(?:async\s+)?def\s+(?<name>[^\W_]\w*)\s*\(\s*(?<parameters>[^)]*)/gm;
const CALLABLE = String.raw`(?:async\s*)?(?:function\s*\w*\s*)?(?:<[^(]*>)?(?:\(\s*(?<parameters>[^)]*)|(?<only>\w+)\s*=>)`;
const JS_EXPORTS = [
  new RegExp(String.raw`(?:export\s+default|module\.exports\s*=)\s*${CALLABLE}`, 'g'),
  /export\s+(?:async\s+)?function\s+(?<name>\w+)\s*(?:<[^(]*>)?\(\s*(?<parameters>[^)]*)/g,
  new RegExp(String.raw`(?:export\s+const\s+|exports\.)(?<name>\w+)[^=\n]*=\s*${CALLABLE}`, 'g'),
];

interface Declared {
  name: string;
  parameters: string;
}

const declaredBy = (pattern: RegExp, source: string): Declared[] =>
  Array.from(source.matchAll(pattern), ({ groups = {} }) => ({
    name: groups.name ?? 'default',
    parameters: groups.parameters ?? groups.only ?? '',
  }));

/** Those that are declared in one place and exported in another, as by `export default answer`. */
function exportedLater(source: string): Declared[] {
  const single = /(?:export\s+default|module\.exports\s*=)\s*(\w+)\s*;?\s*$/m.exec(source)?.[1];
  const listed = /(?:export|module\.exports\s*=)\s*\{([^}]*)\}/.exec(source)?.[1]?.match(/\w+/g) ?? [];
  return [...(single ? [single] : []), ...listed].flatMap((local) => {
    const declaration = new RegExp(
      String.raw`(?:function\s+${local}\s*|(?:const|let)\s+${local}\b[^=\n]*=\s*)${CALLABLE}`,
      'g',
    );
    return declaredBy(declaration, source).map(({ parameters }) => ({
      name: local === single ? 'default' : local,
      parameters,
    }));
  });
}

function takenBy({ parameters }: Declared, source: string): Takes {
  const [, first = '', type = ''] = /^(\w*)\s*(?::\s*(\w+))?/.exec(parameters) ?? [];
  if (!first) return 'request';
  if (/^str(ing)?$/.test(type)) return 'text';
  if (MESSAGES_NAME.test(first)) return 'messages';
  const readsMessages = new RegExp(
    String.raw`\b${first}(\??\.|\[\s*["']|\.get\(\s*["'])messages\b|\bmessages\b[^=\n]*\}\s*=\s*${first}\b`,
  );
  return readsMessages.test(source) || /^_|^req(uest)?$/.test(first) ? 'request' : 'text';
}

/** The first name in `{ question }`, `input: { question: string }` or Python's `*, question`. */
const FIRST_FIELD = /^(?:(?:\w+\s*:\s*)?\{|\*\s*,)\s*(\w+)/;

function functionOf(declared: Declared, source: string): AgentFunction {
  const { name, parameters } = declared;
  const field = FIRST_FIELD.exec(parameters)?.[1];
  if (!field) return { name, takes: takenBy(declared, source) };
  if (/^[^*][^}]*\bmessages\b/.test(parameters)) return { name, takes: 'request' };
  return { name, field, takes: MESSAGES_NAME.test(field) ? 'messages' : 'text' };
}

export function languageOf(file: string): Language {
  return file.endsWith('.py') ? 'python' : /\.[cm]?[jt]sx?$/.test(file) ? 'js' : 'other';
}

/** The functions that could be the agent, the likeliest first. One that takes nothing cannot be asked a question. */
export function functionsIn(source: string, language: Language): AgentFunction[] {
  if (language === 'other') return [];
  const declared =
    language === 'python'
      ? declaredBy(PYTHON_FUNCTION, source)
      : [...JS_EXPORTS.flatMap((pattern) => declaredBy(pattern, source)), ...exportedLater(source)];
  const rank = ({ name, takes }: AgentFunction): number => {
    const place = ENTRY_NAMES.findIndex((pattern) => pattern.test(name));
    return (place < 0 ? ENTRY_NAMES.length : place) - (takes === 'request' ? ENTRY_NAMES.length : 0);
  };
  return (
    declared
      .filter(({ name, parameters }) => name === 'default' || (parameters.trim() !== '' && !/^argv\b/.test(parameters)))
      .map((found) => functionOf(found, source))
      // Helpers and tools usually come before the function that uses them.
      .reverse()
      .sort((a, b) => rank(a) - rank(b))
  );
}

/** Whether importing the file would run it as a program. */
export function runsOnImport(source: string): boolean {
  return READS_INPUT.test(source) && !/__name__\s*==|require\.main|import\.meta\.(main|url|filename)/.test(source);
}

const READS_STDIN = /stdin|readFileSync\(\s*0|\binput\(|\$\(cat\)|^\s*read\s/im;
const READS_ARGUMENTS = /\bargv\b|argparse|\bos\.Args\b|"\$[1@*]"|\$\{?1\b/i;
const READS_INPUT = /sys\.(stdin|argv)|process\.(stdin|argv)|readFileSync\(\s*0|\binput\(|parse_args\(/;

/** How a program is given its question. Where nothing shows, it is taken to read the JSON of `exec:`. */
export function inputOfProgram(source: string): 'json' | 'stdin' | 'argument' {
  if (READS_STDIN.test(source))
    return /\bmessages\b/.test(source) && /json\.load|JSON\.parse|\bjq\b|Unmarshal/i.test(source) ? 'json' : 'stdin';
  return READS_ARGUMENTS.test(source) ? 'argument' : 'json';
}

const VENDORS = [
  { provider: 'anthropic', sign: /anthropic/i, names: /claude-[\w.-]+/, usual: 'claude-haiku-5-5' },
  { provider: 'google', sign: /genai|generative-?ai|gemini/i, names: /gemini-[\w.-]+/, usual: 'gemini-3.8-flash' },
  { provider: 'openai', sign: /openai|litellm|^from agents import/im, names: /gpt-[\w.-]+/, usual: 'gpt-6-luna' },
];

/** The model that it calls, where it shows a vendor's SDK. */
export function modelCalledBy(source: string): string | undefined {
  const used = VENDORS.filter(({ sign }) => sign.test(source));
  const vendor = used.find(({ names }) => names.test(source)) ?? used.at(-1);
  return vendor && `${vendor.provider}:${vendor.names.exec(source)?.[0] ?? vendor.usual}`;
}
