import { asText, type JsonObject } from '../../language/json.ts';
import { quoted } from '../../language/values.ts';
import { chatTurnIn, completionOf, eventsOf, modelEntry } from './chat.ts';
import { Rejection } from './rejection.ts';
import type { Reply } from './reply.ts';
import { type TurnRequest, turnIn } from './request.ts';
import type { Service } from './service.ts';
import type { Sessions } from './sessions.ts';

interface RouteRequest {
  /** The part of the path that the route's pattern captures. */
  name: string;
  /** The `X-Session-Id` header. */
  sessionId?: string;
  body(): Promise<JsonObject>;
  /** Aborted once nobody waits for the answer. */
  signal: AbortSignal;
}

/** JSON, or server-sent events as text. */
export type ResponseBody = object | string;
export type HttpRoute = [
  path: RegExp,
  methods: Record<string, (asked: RouteRequest) => ResponseBody | Promise<ResponseBody>>,
];

export function routesOf(service: Service, sessions: Sessions): HttpRoute[] {
  const harness = service.variant.info.id;
  const simulated = service.options.simulate || undefined;

  /** Without an id, the turn has a session to itself. */
  async function turn(id: string | undefined, request: TurnRequest, signal: AbortSignal): Promise<Reply> {
    const session = id === undefined ? sessions.open() : sessions.find(id);
    try {
      const reply = await service.turn(session, request, signal);
      return id === undefined ? { ...reply, session: undefined } : reply;
    } finally {
      if (id === undefined) sessions.windDown(session);
      else sessions.touch(session);
    }
  }

  async function plainTurn({ name, sessionId, body, signal }: RouteRequest): Promise<ResponseBody> {
    const given = await body();
    return { id: given.id, ...(await turn(name || sessionId, turnIn(given), signal)) };
  }

  /** A client that asks for one harness must not get another's answer unawares. */
  function requireModel(model: string): string {
    if (model === harness) return model;
    throw new Rejection(
      'model_not_found',
      `This service runs ${quoted(harness)}, not ${quoted(model)}. Give that as the model.`,
    );
  }

  async function chat({ sessionId, body, signal }: RouteRequest): Promise<ResponseBody> {
    const given = await body();
    requireModel(asText(given.model ?? harness));
    const reply = await turn(sessionId, chatTurnIn(given), signal);
    return given.stream === true ? eventsOf(reply, harness, given) : completionOf(reply, harness);
  }

  function windDown({ name }: RouteRequest): ResponseBody {
    const session = sessions.find(name);
    sessions.windDown(session);
    return session.view();
  }

  return [
    [/^\/v1\/chat\/completions$/, { POST: chat }],
    [/^\/v1\/turns$/, { POST: plainTurn }],
    [/^\/v1\/sessions\/([^/]+)\/turns$/, { POST: plainTurn }],
    [/^\/v1\/sessions$/, { POST: () => sessions.open().view() }],
    [/^\/v1\/sessions\/([^/]+)$/, { GET: ({ name }) => sessions.find(name).view(), DELETE: windDown }],
    [/^\/v1\/models$/, { GET: () => ({ object: 'list', data: [modelEntry(harness)] }) }],
    [/^\/v1\/models\/(.+)$/, { GET: ({ name }) => modelEntry(requireModel(name)) }],
    [/^\/health$/, { GET: () => ({ status: 'ok', harness, sessions: sessions.size, simulated }) }],
  ];
}
