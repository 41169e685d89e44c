import { Graph, layout, type Point } from '@dagrejs/dagre';
import { captionOf } from '../../report/caption.ts';
import type { GraphNode } from '../../results/run.ts';
import { shortened } from '../../text/wording.ts';

interface Box {
  node: GraphNode;
  caption: string;
  /** Its top left corner, within its parent's drawing. */
  x: number;
  y: number;
  width: number;
  height: number;
  inner?: Drawing;
}

export interface Drawing {
  width: number;
  height: number;
  boxes: Box[];
  edges: Point[][];
}

export const HEAD = 46;
export const PADDING = 12;
const LONGEST_CAPTION = 44;

export const shortName = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

/** A nested graph is laid out first, and is then one large box to its siblings. */
export function draw(nodes: GraphNode[]): Drawing {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 12, ranksep: 40, marginx: 1, marginy: 1 });
  const sized = nodes.map((node) => {
    const inner = node.children?.length ? draw(node.children) : undefined;
    const caption = shortened(captionOf(node), LONGEST_CAPTION);
    const text = Math.max(shortName(node.name).length * 8, caption.length * 5.9, 56);
    const width = Math.max(text, inner?.width ?? 0) + 2 * PADDING;
    const height = inner ? HEAD + inner.height + PADDING : HEAD;
    graph.setNode(shortName(node.name), { width, height });
    return { node, caption, inner, width, height };
  });
  for (const { name, needs } of nodes) {
    for (const need of needs.map(shortName)) if (graph.hasNode(need)) graph.setEdge(need, shortName(name), {});
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: sized.map((box) => {
      const { x, y } = graph.node(shortName(box.node.name));
      return { ...box, x: x - box.width / 2, y: y - box.height / 2 };
    }),
    // From the middle of one box's right side to the middle of the next one's left.
    edges: graph.edges().map((edge) => {
      const [from, to] = [graph.node(edge.v), graph.node(edge.w)];
      const between = graph.edge(edge).points.slice(2, -2);
      return [{ x: from.x + from.width / 2, y: from.y }, ...between, { x: to.x - to.width / 2, y: to.y }];
    }),
  };
}
