// Rewrites Nunjucks as a spec's template. The two differ in details, so the caller checks the result on every case.
import { isTemplate, type Node, treeOf } from './render.ts';

/** A text that a spec reads back as it is. */
export const asLiteral = (text: string): string => text.replaceAll('{{', '\\{{');

/** The column of a variable. A spec gives some names a meaning of its own. */
export const columnOf = (name: string): string => (/^(id|tags|gold|rubric|__.*)$/i.test(name) ? `__var_${name}` : name);

const segment = (name: string): string => (/^[A-Za-z_]\w*$/.test(name) ? name : `[${name}]`);

export const placeholderOf = (name: string): string => `{{case.${segment(columnOf(name))}}}`;

export interface Style {
  /** Whether all cases, some or none have the variable. */
  presence(name: string): 'all' | 'some' | 'none';
  /** Whether `env` is the environment, whose values are the spec's `vars`, and not a variable of the tests. */
  readsEnv: boolean;
  /** Handlebars drops a line that holds only a block's tag, and Nunjucks keeps it. This comment makes them agree. */
  keepsLines: boolean;
}

class NoCounterpart extends Error {}

function pathOf(node: Node, bound: string[]): string[] {
  if (node.typename === 'Symbol') return bound.includes(node.value) ? [node.value] : ['case', node.value];
  if (node.typename === 'Filter' && node.name.value === 'safe') return pathOf(node.args.children[0] as Node, bound);
  if (node.typename !== 'LookupVal' || node.val.typename !== 'Literal') throw new NoCounterpart();
  return [...pathOf(node.target, bound), String(node.val.value)];
}

function write(node: Node | undefined, bound: string[], style: Style): string {
  if (!node) return '';
  const inner = (child: Node | undefined, names = bound): string => write(child, names, style);
  const tag = (text: string): string => `${style.keepsLines ? '{{!}}' : ''}{{${text}}}`;
  const block = (start: string, body: string, otherwise: string): string =>
    tag(`#${start}`) + body + (otherwise && tag('else') + otherwise) + tag(`/${start.split(' ')[0]}`);
  const read = (value: Node): { name: string; presence: ReturnType<Style['presence']> } => {
    const [root = '', first, ...rest] = pathOf(value, bound);
    if (first === undefined) return { name: root, presence: 'all' };
    const isVariable = root === 'case';
    if (isVariable && first === 'env' && style.readsEnv)
      return { name: ['vars', ...rest].map(segment).join('.'), presence: 'all' };
    const name = [root, isVariable ? columnOf(first) : first, ...rest].map(segment).join('.');
    return { name, presence: isVariable ? style.presence(first) : 'all' };
  };
  switch (node.typename) {
    case 'Root':
    case 'NodeList':
    case 'Output':
      return node.children.map((child) => inner(child)).join('');
    case 'TemplateData':
      return asLiteral(node.value);
    case 'If': {
      const isNegated = node.cond.typename === 'Not';
      const { name, presence } = read(isNegated ? node.cond.target : node.cond);
      if (presence === 'none') return inner(isNegated ? node.body : node.else_);
      const known: Style = {
        ...style,
        presence: (other) => (!isNegated && `case.${other}` === name ? 'all' : style.presence(other)),
      };
      return block(`${isNegated ? 'unless' : 'if'} ${name}`, write(node.body, bound, known), inner(node.else_));
    }
    case 'For': {
      const { name, presence } = read(node.arr);
      if (presence !== 'all' || node.name.typename !== 'Symbol') throw new NoCounterpart();
      return block(
        `each ${name} as |${node.name.value}|`,
        inner(node.body, [...bound, node.name.value]),
        inner(node.else_),
      );
    }
    default: {
      const isDump = node.typename === 'Filter' && node.name.value === 'dump';
      const { name, presence } = read(isDump ? (node.args.children[0] as Node) : node);
      if (presence === 'none') return '';
      return presence === 'all' ? `{{${name}}}` : `{{#if ${name}}}{{${name}}}{{/if}}`;
    }
  }
}

/** Nothing where the template has more than variables, `if` and `for`. */
export function toHandlebars(template: string, style: Style): string | undefined {
  try {
    return isTemplate(template) ? write(treeOf(template), [], style) : template;
  } catch {
    return undefined;
  }
}
