// A conversation as a chat, with its tool calls, and what a trial changed in its state.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Change } from '../../language/changes.ts';
import { asText } from '../../language/json.ts';
import { callText, changeText, chatFacts } from '../../report/chat-view.ts';
import type { TrialDetail } from '../../report/html/data.ts';
import type { ToolTrace } from '../../results/trace.ts';
import { whole } from '../../text/wording.ts';
import { Badge, Button, Card } from '../parts/controls.tsx';
import { Texts } from './calls.tsx';

const CHANGES_AT_FIRST = 50;

function Changes({ changes }: { changes: Change[] }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? changes : changes.slice(0, CHANGES_AT_FIRST);
  return (
    <ul class="state-changes">
      {shown.map((change, index) => (
        <li key={index}>{changeText(change)}</li>
      ))}
      {shown.length < changes.length && (
        <li>
          <Button class="outline small" onClick={() => setWhole(true)}>
            Show all {whole(changes.length)}
          </Button>
        </li>
      )}
    </ul>
  );
}

function ToolCall({ tool }: { tool: ToolTrace }): JSX.Element {
  const { result, failed, changes } = tool;
  return (
    <li class="chat-tool">
      <span class="note">Tool {failed && <Badge tone="bad">failed</Badge>}</span>
      <code>{callText(tool)}</code>
      {Boolean(result) && <pre class="short">{result}</pre>}
      {changes && <Changes changes={changes} />}
    </li>
  );
}

function Message({ from, text, note }: { from: 'User' | 'Harness'; text: string; note?: string }): JSX.Element {
  return (
    <li class={from === 'User' ? 'chat-user' : 'chat-harness'}>
      <span class="note">{note ? `${from}, ${note}` : from}</span>
      {text ? <p>{text}</p> : <p class="note">No reply.</p>}
    </li>
  );
}

export function Chat({ detail: { trial, trace } }: { detail: TrialDetail }): JSX.Element {
  const { turns, farewell, changes, evidence = {} } = trace;
  const passages = Object.entries(evidence).map(([label, value]) => ({ label, text: asText(value) }));
  return (
    <>
      {turns && turns.length > 0 && (
        <Card title="Conversation" note={chatFacts(trial)}>
          <ol class="chat">
            {turns.flatMap(({ said, tools, reply }, turn) => [
              <Message key={`user ${turn}`} from="User" text={said} note={`turn ${turn + 1}`} />,
              ...tools.map((tool, index) => <ToolCall key={`tool ${turn} ${index}`} tool={tool} />),
              <Message key={`reply ${turn}`} from="Harness" text={reply} />,
            ])}
            {farewell !== undefined && <Message from="User" text={farewell} note="leaving" />}
          </ol>
        </Card>
      )}
      {changes && (
        <Card title="What changed in the state">
          <Changes changes={changes} />
        </Card>
      )}
      {passages.length > 0 && (
        <Card title="Evidence">
          <Texts passages={passages} open />
        </Card>
      )}
    </>
  );
}
