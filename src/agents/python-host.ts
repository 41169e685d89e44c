import { REPLY_MARK } from './host-protocol.ts';
import { PYTHON_TAGGING } from './tagging.ts';

export const PYTHON_HOST = String.raw`
import sys
sys.path[:] = [path for path in sys.path if path]  # A file in the current folder must not stand in for these.
import importlib, importlib.machinery, importlib.util, json, os, re, threading, time

# The agent gets other streams, so that nothing that it reads or prints can reach ours.
requests, replies, pid = os.fdopen(os.dup(0), 'rb'), os.fdopen(os.dup(1), 'wb'), os.getpid()
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.stdout.reconfigure(errors='backslashreplace', line_buffering=True)

def is_installed(path):
    return '-packages' in path or path.startswith((os.path.dirname(os.__file__), '<'))

# A .pyc file passes for fresh after an edit that keeps the size and comes in the same second.
Loader = importlib.machinery.SourceFileLoader
cached_code = Loader.get_code
Loader.get_code = lambda self, name: (
    cached_code(self, name) if is_installed(self.path) else self.source_to_code(self.get_data(self.path), self.path))

def load(path, name, roots, moved=None):
    # After "pip install -e", an earlier commit would otherwise import today's version of the project's own package.
    for index, place in enumerate(sys.path if moved else []):
        if (place + os.sep).startswith(moved[0] + os.sep) and not is_installed(place + os.sep):
            sys.path[index] = moved[1] + place[len(moved[0]):]
    folder, file = os.path.split(path)
    parts, root = [os.path.splitext(file)[0]], folder
    with open(path, 'rb') as source:
        depth = max(map(len, re.findall(rb'(?m)^\s*from (\.+)[\w.]* import ', source.read())), default=0)
    while root != os.path.dirname(root) and (len(parts) <= depth or os.path.exists(os.path.join(root, '__init__.py'))):
        root, package = os.path.split(root)
        parts.insert(0, package)
    sys.path.insert(0, root)
    sys.path += [place for place in (folder, *roots) if place not in sys.path]
    sys.argv = [path]
    if len(parts) > 1:
        target = importlib.import_module('.'.join(part for part in parts if part != '__init__'))
    else:
        spec = importlib.util.spec_from_loader(parts[0], Loader(parts[0], path))
        target = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(parts[0], target)
        spec.loader.exec_module(target)
    for part in name.split('.'):
        target = getattr(target, part, None)
    if not callable(target):
        raise LookupError(file + ' has no function named ' + name)
    return target

def describe(error):
    import traceback
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if not is_installed(frame.filename)]
    place = ' (%s, line %d)' % (os.path.basename(own[-1].filename), own[-1].lineno) if own else ''
    return '%s: %s%s' % (type(error).__name__, error, place)

def plain(value):
    import dataclasses
    if hasattr(value, 'model_dump'):
        return value.model_dump(mode='json')
    if dataclasses.is_dataclass(value):
        return dataclasses.asdict(value)
    if hasattr(value, 'tolist'):
        return value.tolist()
    raise TypeError('the result holds a %s, which is not JSON' % type(value).__name__)

def send(reply):
    if os.getpid() != pid:  # The agent forked, and this is the copy.
        os._exit(0)
    replies.write(('\n${REPLY_MARK}%s\n' % json.dumps(reply, default=plain, allow_nan=False)).encode())
    replies.flush()

async def awaited(answer):
    if hasattr(answer, '__await__'):
        answer = await answer
    return ''.join([piece async for piece in answer]) if hasattr(answer, '__aiter__') else answer

def waits_at_queue(task):
    inner = task.get_coro()
    while hasattr(getattr(inner, 'cr_await', None), 'cr_code'):
        inner = inner.cr_await
    waiter = getattr(task, '_fut_waiter', None)
    return getattr(inner, '__qualname__', '') == 'Queue.get' and waiter is not None and not waiter.done()

def running(loop):
    """The tasks and threads that are not just waiting to be given work."""
    work = {task for task in sys.modules['asyncio'].all_tasks(loop) if not waits_at_queue(task)} if loop else set()
    frames = sys._current_frames()
    for thread in threading.enumerate():
        if thread is threading.main_thread() or thread.ident not in frames:
            continue
        code = frames[thread.ident].f_code
        waits = is_installed(code.co_filename) and code.co_name in ('wait', '_worker')
        if isinstance(thread, threading.Timer) or not waits:
            work.add(thread)
    return work

def is_busy_after(ms, loop, before):
    until = time.perf_counter() + ms / 1000
    while True:
        # This also lets a pool's thread take up what it has just been given.
        if len(threading.enumerate()) > 1 or ms:
            time.sleep(0.001)
        if loop and ms:
            loop.run_until_complete(sys.modules['asyncio'].sleep(0))
        is_busy = bool(running(loop) - before)
        if not is_busy or time.perf_counter() >= until:
            return is_busy

def timed_imports():
    """Gives a list that gains the start and end of each import of a library. One inside a call is start-up too."""
    spans, execute, depth = [], Loader.exec_module, 0
    def exec_module(self, module):
        nonlocal depth
        # The call need not be waiting for another thread's import.
        if threading.current_thread() is not threading.main_thread() or depth or not is_installed(self.path):
            return execute(self, module)
        depth, began = 1, time.perf_counter()
        try:
            execute(self, module)
        finally:
            depth = 0
            spans.append((began, time.perf_counter()))
    Loader.exec_module = exec_module
    return spans
${PYTHON_TAGGING}
def serve(function, session):
    imports = timed_imports()
    metered = session is not None
    loop = None  # One for all calls, since an async client stays bound to the loop that it first ran in.
    for line in requests:
        request = json.loads(line)
        if not isinstance(request, dict):
            send({'isBusy': is_busy_after(request, loop, before)})
            continue
        if metered:
            session.set(request['session'])
        imports.clear()
        before, started = metered and running(loop), time.perf_counter()
        ending = lambda: {
            'durationMs': (time.perf_counter() - started - sum(end - began for began, end in imports)) * 1000,
            'imports': [[(at - started) * 1000 for at in span] for span in imports],
            'isBusy': metered and is_busy_after(0, loop, before)}
        try:
            answer = function(request)
            if hasattr(answer, '__await__') or hasattr(answer, '__aiter__'):
                if not loop:
                    import asyncio
                    loop = asyncio.new_event_loop()
                    asyncio.set_event_loop(loop)
                answer = loop.run_until_complete(awaited(answer))
            if hasattr(answer, '__next__'):
                answer = ''.join(answer)
            send({'answer': '' if answer is None else answer, **ending()})
        except BaseException as error:
            send({'crash': describe(error), **ending()})

try:
    entry = json.loads(requests.readline())
    session = tagging() if entry.pop('metered') else None
    function = load(**entry)
except BaseException as error:
    send({'crash': describe(error)})
else:
    send({})
    serve(function, session)
os._exit(0)
`;
