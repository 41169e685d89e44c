import { join } from 'node:path';
import { chatServer, judgedCriteria, judgedOutput, verdict } from '../support/chat-server.ts';
import { project, ROOT } from '../support/project.ts';

export const STUDY = 'Noy and Zhang (2023)';
export const FINDING = 'cut the time for writing tasks by 40%';

/**
 * Runs a policy-brief spec once on its first topic, with every role on a scripted server whose model ids are the roles.
 * Writers say `draft 1`, `draft 2`… unless `write` gives a reply. The verifier gives the points in `reviews` in turn.
 */
export async function runBriefs(
  name,
  roles,
  { only, reviews = [9], write = () => undefined, args = [], folder = project() },
) {
  const seen = { writes: [], reviews: [], judged: [] };
  const server = await chatServer((request) => {
    if (request.model === 'judge') {
      seen.judged.push(request);
      return verdict(request, 7);
    }
    if (judgedCriteria(request)) {
      const points = reviews[Math.min(seen.reviews.push(request), reviews.length) - 1];
      return verdict(request, points);
    }
    seen.writes.push(request);
    return write(request) ?? `draft ${seen.writes.length}`;
  });
  const models = roles.flatMap((role) => ['--set', `models.${role}=${JSON.stringify(server.model(role))}`]);
  const spec = join(ROOT, `configs/${name}.yaml`);
  const chosen = [only].flat().flatMap((name) => ['--only', name]);
  const result = await folder.run([...chosen, '--case', 'automation', '--repeat', '1', ...models, ...args], { spec });
  return { ...result, ...seen, delivered: seen.judged.map(judgedOutput) };
}

export function simulate(name) {
  return project().run(['--simulate', '--repeat', '1'], { spec: join(ROOT, `configs/${name}.yaml`) });
}

export const tokensOf = (requests) => requests.reduce((sum, request) => sum + request.tokens, 0);
