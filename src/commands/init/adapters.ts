// The few lines that stand between harnessbench and an agent that takes something else than its argument.
import { basename, extname } from 'node:path';
import type { AgentFunction } from './inspect-agent.ts';

export interface Adapter {
  /** It lies beside the agent. */
  name: string;
  source: string;
}

const PURPOSE =
  'harnessbench calls this for each question. Edit it to call your agent and return the text of its answer.';
const stemOf = (file: string): string => basename(file, extname(file));

export function pythonAdapter(file: string, { name, takes, field }: AgentFunction, isInPackage: boolean): Adapter {
  const stem = stemOf(file);
  const importing = /^[A-Za-z_]\w*$/.test(stem)
    ? `${isInPackage ? 'from . ' : ''}import ${stem}${stem === 'agent' ? '' : ' as agent'}`
    : `from importlib import import_module\n\nagent = import_module(${JSON.stringify(stem)})`;
  const argument = takes === 'messages' ? 'request["messages"]' : 'request["messages"][-1]["content"]';
  return {
    name: `${stem.replace(/\W/g, '_')}_bench.py`,
    source: `# ${PURPOSE}
${importing}


def answer(request):
    return agent.${name}(${field ? `${field}=` : ''}${argument})
`,
  };
}

export function jsAdapter(file: string, { name, takes, field }: AgentFunction): Adapter {
  const isTyped = /\.[cm]?tsx?$/.test(file);
  const type = isTyped ? ': { messages: { role: string; content: string }[] }' : '';
  const argument = takes === 'messages' ? 'messages' : 'messages[messages.length - 1].content';
  return {
    name: `${stemOf(file)}.bench.${isTyped ? 'mts' : 'mjs'}`,
    source: `// ${PURPOSE}
import ${name === 'default' ? 'agent' : `{ ${name} as agent }`} from ${JSON.stringify(`./${isTyped ? basename(file).replace(/ts(x?)$/, 'js$1') : basename(file)}`)};

export default ({ messages }${type}) => agent(${field ? `{ ${field}: ${argument} }` : argument});
`,
  };
}

/** For a program that takes its question as plain text. */
export function programAdapter(file: string, interpreter: string[], input: 'stdin' | 'argument'): Adapter {
  const words = [...interpreter.map((word) => JSON.stringify(word)), 'program'];
  const rest = [...words.slice(1), ...(input === 'argument' ? ['question'] : [])];
  return {
    name: `${stemOf(file)}.bench.mjs`,
    source: `// ${PURPOSE}
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const program = fileURLToPath(new URL(${JSON.stringify(`./${encodeURIComponent(basename(file))}`)}, import.meta.url));

export default ({ messages }) => {
  const question = messages[messages.length - 1].content;
  const options = { ${input === 'stdin' ? 'input: `${question}\\n`, ' : ''}encoding: 'utf8', maxBuffer: 2 ** 24 };
  return execFileSync(${words[0]}, [${rest.join(', ')}], options).trim();
};
`,
  };
}
