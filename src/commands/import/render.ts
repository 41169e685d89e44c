// Fills in a Nunjucks template. Nunjucks itself compiles a template to JavaScript, through which a config could run any
// code. So only its parser and its filters are used, on values that are never functions.
import filters from 'nunjucks/src/filters.js';
import parser from 'nunjucks/src/parser.js';
import { messageOf, ValueError } from '../../system/errors.ts';
import type { Fields } from './source.ts';
import type { TemplateEnv } from './template-env.ts';

/** Where a test's variables hold what `env` reads. It is a symbol, so that it is no variable itself. */
export const ENV = Symbol('env');
export const envOf = (vars: Fields): TemplateEnv | undefined => (vars as { [ENV]?: TemplateEnv })[ENV];

/** A node of Nunjucks's syntax tree. Each type has only some of these. */
export interface Node
  extends Record<
    'target' | 'val' | 'cond' | 'body' | 'arr' | 'name' | 'args' | 'left' | 'right' | 'expr' | 'key',
    Node
  > {
  typename: string;
  type: string;
  value: string;
  children: Node[];
  ops: Node[];
  targets: Node[];
  else_?: Node;
}

const MOST_STEPS = 1_000_000;
const FILTERS: typeof filters = { ...filters, load: (text) => JSON.parse(String(text)) };
/** These need Nunjucks's own environment, or give another result each time. */
const OTHER_FILTERS = ['random', 'select', 'reject'];
const METHODS =
  /^(to(Upper|Lower)Case|trim(Start|End)?|split|join|slice|substring|includes|indexOf|(starts|ends)With|replace(All)?|toFixed|toString)$/;

const OPERATORS: Record<string, (a: number, b: number) => unknown> = {
  Add: (a, b) => a + b,
  Sub: (a, b) => a - b,
  Mul: (a, b) => a * b,
  Div: (a, b) => a / b,
  FloorDiv: (a, b) => Math.floor(a / b),
  Mod: (a, b) => a % b,
  Pow: (a, b) => a ** b,
  Concat: (a, b) => `${a}${b}`,
  In: (a, b: unknown) => (typeof b === 'string' || Array.isArray(b) ? b.includes(a as never) : own(b, a) !== undefined),
  // biome-ignore lint/suspicious/noDoubleEquals: it is loose in Nunjucks
  '==': (a, b) => a == b,
  // biome-ignore lint/suspicious/noDoubleEquals: it is loose in Nunjucks
  '!=': (a, b) => a != b,
  '===': (a, b) => a === b,
  '!==': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
};

const TESTS: Record<string, (value: unknown) => boolean> = {
  defined: (value) => value !== undefined,
  undefined: (value) => value === undefined,
  null: (value) => value === null,
  string: (value) => typeof value === 'string',
  number: (value) => typeof value === 'number',
  iterable: (value) => typeof value === 'string' || Array.isArray(value),
  mapping: (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
};

function own(whole: unknown, key: unknown): unknown {
  const found = whole != null && Object.hasOwn(Object(whole), String(key)) ? (whole as Fields)[String(key)] : undefined;
  return typeof found === 'function' ? undefined : found;
}

const unsupported = (what: string): ValueError => new ValueError(`Nunjucks’s ${what} cannot be carried over.`);
const trees = new Map<string, Node>();

export function treeOf(template: string): Node {
  if (!trees.has(template)) trees.set(template, parser.parse(template) as Node);
  return trees.get(template) as Node;
}

class Renderer {
  private steps = 0;

  constructor(private names: Fields) {}

  text(node: Node | undefined): string {
    if (!node) return '';
    if (++this.steps > MOST_STEPS) throw new ValueError(`The template takes over ${MOST_STEPS} steps.`);
    switch (node.typename) {
      case 'Root':
      case 'NodeList':
        return node.children.map((child) => this.text(child)).join('');
      case 'Output':
        return node.children.map((child) => String(this.value(child) ?? '')).join('');
      case 'If':
        return this.text(this.value(node.cond) ? node.body : node.else_);
      case 'For':
        return this.loop(node);
      case 'Set': {
        const value = this.value((node.value as unknown as Node | null) ?? node.body);
        for (const target of node.targets) this.names = { ...this.names, [target.value]: value };
        return '';
      }
      default:
        throw unsupported(`\`${node.typename.toLowerCase()}\` tag`);
    }
  }

  private loop({ arr, name, body, else_ }: Node): string {
    const whole = this.value(arr) ?? [];
    const keys = name.typename === 'Array' ? name.children.map(({ value }) => value) : undefined;
    const items = keys && !Array.isArray(whole) ? Object.entries(whole) : Array.from(whole as unknown[]);
    const { length } = items;
    const outer = this.names;
    const texts = items.map((item, at) => {
      const loop = {
        index: at + 1,
        index0: at,
        revindex: length - at,
        first: at === 0,
        last: at === length - 1,
        length,
      };
      const bound = keys?.map((key, part) => [key, own(item, part)]) ?? [[name.value, item]];
      this.names = { ...this.names, ...Object.fromEntries(bound), loop };
      return this.text(body);
    });
    // A `set` in the loop lasts only where its name was there before.
    const kept = Object.keys(outer).filter((key) => key !== 'loop' && !(keys ?? [name.value]).includes(key));
    this.names = { ...outer, ...Object.fromEntries(kept.map((key) => [key, this.names[key]])) };
    return length > 0 ? texts.join('') : this.text(else_);
  }

  private call({ name, args }: Node): unknown {
    const values = args.children.map((child) => this.value(child));
    if (name.value === 'range') {
      const [from = 0, to = 0, step = 1] = (values.length > 1 ? values : [0, ...values]) as number[];
      return Array.from(
        { length: Math.min(Math.ceil((to - from) / step), MOST_STEPS + 1) },
        (_, at) => from + at * step,
      );
    }
    const method = name.typename === 'LookupVal' ? String(this.value(name.val)) : name.value;
    if (name.typename !== 'LookupVal' || !METHODS.test(method))
      throw unsupported(method ? `call of \`${method}\`` : 'call of a function');
    const target = this.value(name.target) as Fields;
    return Reflect.apply(target[method] as () => unknown, target, values);
  }

  private value(node: Node): unknown {
    const { typename } = node;
    switch (typename) {
      case 'Literal':
      case 'TemplateData':
        return node.value;
      case 'Symbol':
        if (node.value === 'env' && !Object.hasOwn(this.names, 'env'))
          throw new ValueError('`env` cannot be read here.', 'Name one variable, or write its value in.');
        if (node.value === '_conversation')
          throw new ValueError('`_conversation` makes one test depend on another.', 'Use `user` with a `script`.');
        return own(this.names, node.value);
      case 'LookupVal': {
        const isEnv = node.target.typename === 'Symbol' && node.target.value === 'env';
        const env = isEnv && !Object.hasOwn(this.names, 'env') && envOf(this.names);
        return env ? env.read(String(this.value(node.val))) : own(this.value(node.target), this.value(node.val));
      }
      case 'Group':
        return node.children.map((child) => this.value(child)).at(-1);
      case 'Array':
        return node.children.map((child) => this.value(child));
      case 'Dict':
      case 'KeywordArgs':
        return Object.fromEntries([
          ...node.children.map(({ key, value }) => [key.value, this.value(value as unknown as Node)]),
          ...(typename === 'Dict' ? [] : [['__keywords', true]]),
        ]);
      case 'Capture':
        return this.text(node.body);
      case 'InlineIf':
        return this.value(node.cond) ? this.value(node.body) : node.else_ ? this.value(node.else_) : '';
      case 'And':
        return this.value(node.left) && this.value(node.right);
      case 'Or':
        return this.value(node.left) || this.value(node.right);
      case 'Not':
        return !this.value(node.target);
      case 'Neg':
        return -Number(this.value(node.target));
      case 'Is': {
        const name = String(node.right.value);
        if (!Object.hasOwn(TESTS, name)) throw unsupported(`test \`${name}\``);
        return TESTS[name]?.(this.value(node.left));
      }
      case 'Compare':
        return node.ops.reduce(
          (left, { type, expr }) => OPERATORS[type]?.(left as number, this.value(expr) as number),
          this.value(node.expr),
        );
      case 'FunCall':
        return this.call(node);
      case 'Filter': {
        const name = node.name.value;
        if (!Object.hasOwn(FILTERS, name) || OTHER_FILTERS.includes(name)) throw unsupported(`filter \`${name}\``);
        return FILTERS[name]?.apply(
          { env: { opts: {} } },
          node.args.children.map((child) => this.value(child)),
        );
      }
      default: {
        const operate = OPERATORS[typename];
        if (!operate) throw unsupported(`\`${typename}\``);
        return operate(this.value(node.left) as number, this.value(node.right) as number);
      }
    }
  }
}

export const isTemplate = (text: string): boolean => /\{[{%#]/.test(text);

/** Throws a ValueError where the template cannot be filled in. */
export function render(template: string, vars: Fields): string {
  if (!isTemplate(template)) return template;
  try {
    return new Renderer(vars).text(treeOf(template));
  } catch (error) {
    throw error instanceof ValueError
      ? error
      : new ValueError(`The template cannot be filled in: ${messageOf(error)}.`);
  }
}

/** promptfoo leaves a prompt or a variable as it is where it has a tag that is never closed. */
export function renderIfClosed(template: string, vars: Fields): string {
  const isOpen = /\{%[^%]*$|\{\{[^}]*$|\{#[^#]*$/m.test(template) && !/\{%\s*endraw/.test(template);
  return isOpen ? template : render(template, vars);
}
