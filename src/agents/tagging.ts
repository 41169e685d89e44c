// Makes each request that metered code sends say which session's work it is: the end of the key to the meter is replaced
// with the end of the session's id. A timer, task or thread keeps the session that started it. A request that goes out
// by another way, as from a child process, has no tag.
import { TAG_LENGTH } from '../system/meter-access.ts';

/** Defines `tagging(handler)`, which gives a handler whose requests are tagged. */
export const NODE_TAGGING = `
function tagging(handler) {
  const sessions = new (require('node:async_hooks').AsyncLocalStorage)();
  const key = process.env.OPENAI_API_KEY;
  const tagged = (value) => {
    if (Array.isArray(value)) return value.map(tagged);
    const session = sessions.getStore();
    if (typeof value !== 'string' || !session) return value;
    return value.replace(key, key.slice(0, -${TAG_LENGTH}) + session.slice(-${TAG_LENGTH}));
  };
  require('node:diagnostics_channel').subscribe('undici:request:create', ({ request }) => {
    request.headers = tagged(request.headers);
  });
  const outgoing = require('node:http').OutgoingMessage.prototype;
  const { setHeader } = outgoing;
  outgoing.setHeader = function (name, value) {
    return setHeader.call(this, name, tagged(value));
  };
  return (request) => sessions.run(request.session, handler, request);
}`;

/** The same for Python, whose HTTP clients have only the socket in common. */
export const PYTHON_TAGGING = `
def tagging():
    import concurrent.futures, contextvars, socket
    session, key = contextvars.ContextVar('session', default=''), os.environ.get('OPENAI_API_KEY', '').encode()

    def tagged(data):
        if not key or not session.get() or not re.match(b'POST ', data):
            return data
        return bytes(data).replace(key, key[:-${TAG_LENGTH}] + session.get()[-${TAG_LENGTH}:].encode(), 1)

    def in_this_session(work):
        own = session.get()
        def run(*args, **named):
            session.set(own)
            return work(*args, **named)
        return run

    def start_thread(self):
        self.run = in_this_session(self.run)
        start(self)

    Pool = concurrent.futures.ThreadPoolExecutor
    start, submit = threading.Thread.start, Pool.submit
    threading.Thread.start = start_thread
    Pool.submit = lambda self, work, /, *args, **named: submit(self, in_this_session(work), *args, **named)
    Socket, Base = socket.socket, socket.SocketType
    Socket.send = lambda self, data, *more: Base.send(self, tagged(data), *more)
    Socket.sendall = lambda self, data, *more: Base.sendall(self, tagged(data), *more)
    if hasattr(Base, 'sendmsg'):
        Socket.sendmsg = lambda self, parts, *more: Base.sendmsg(self, map(tagged, parts), *more)
    return session
`;
