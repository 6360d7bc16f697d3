"""Asks the sweep for a warm start. If it gets one, this process only stands in for a fork of a
template: it lends that its streams, passes on signals, and ends with its status."""

import _socket
import marshal
import os
import sys

_signal = __import__("_signal")
_PASSED_ON = ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_ENOUGH = 1 << 12


def ask(address: str) -> None:
    """It returns if this process is to run the program itself."""
    if sys.version_info < (3, 11) or not (words := _program()):
        return
    own, listener = f"{address}.{os.getpid()}", _socket.socket(_socket.AF_UNIX)
    sweep = _socket.socket(_socket.AF_UNIX)
    try:
        listener.bind(own)
        listener.listen()
        sweep.connect(address)
        sweep.sendall(marshal.dumps((sys.executable, os.getcwd(), dict(os.environ), own), 2))
        sweep.shutdown(_socket.SHUT_WR)
        order, _, file = sweep.recv(_ENOUGH).partition(b" ")
        if order == b"learn":
            _note_imports(file)
        elif order == b"warm":
            _stand_in(_socket.socket(fileno=listener._accept()[0]), words)  # type: ignore[attr-defined]
    except OSError:
        pass
    finally:
        sweep.close()
        listener.close()


def _program() -> "list[str]":
    """A script or `-m`, with its arguments. Nothing if a fork could not stand for this process."""
    words = sys.orig_argv[1:]
    while words[:1] in (["-u"], ["-B"]):
        del words[0]
    runs = words[:1] == ["-m"] or (words and os.path.isfile(words[0]))
    # The listing itself takes the fourth.
    only_streams = sys.platform == "linux" and len(os.listdir("/proc/self/fd")) == 4
    return words if runs and only_streams else []


def _stand_in(fork: _socket.socket, words: "list[str]") -> None:
    mask = os.umask(0)
    os.umask(mask)
    ignored = [n for n in _signal.valid_signals() if _signal.getsignal(n) == _signal.SIG_IGN]
    request = marshal.dumps((words, sys.orig_argv, sys.path, mask, ignored), 2)
    streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
    fork.sendmsg([len(request).to_bytes(4)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    fork.sendall(request)
    if not fork.recv(1):
        return fork.close()
    for name in _PASSED_ON:
        _signal.signal(getattr(_signal, name), lambda number, _: fork.send(bytes([number])))
    ended = fork.recv(4)
    status = int.from_bytes(ended, signed=True) if ended else -_signal.SIGKILL
    if status < 0:
        if -status != _signal.SIGKILL:
            _signal.signal(-status, _signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def _note_imports(file: bytes) -> None:
    """Write down each library's module that is imported, and what the program sets."""
    standard = os.path.dirname(os.__file__)

    notes = os.open(file, os.O_WRONLY | os.O_APPEND)
    opened = os.fstat(notes)

    def note(line: str) -> None:
        # A program may close every descriptor, and use the number again.
        if os.path.exists(own := f"/proc/self/fd/{notes}") and os.path.samestat(
            os.stat(own), opened
        ):
            os.write(notes, os.fsencode(f"{line}\n"))

    def audit(event: str, arguments: "tuple[object, ...]") -> None:
        if event in ("os.putenv", "os.unsetenv") and not _in_a_librarys_import():
            note(f"sets {os.fsdecode(arguments[0])}")  # type: ignore[arg-type]
        elif event == "exec":
            caller, path = sys._getframe().f_back, getattr(arguments[0], "co_filename", "")
            loader = caller and caller.f_back
            if loader and loader.f_code.co_name == "exec_module" and "module" in loader.f_locals:
                kind = (
                    "library" if "-packages/" in path else path.startswith(standard) and "standard"
                )
                if kind:
                    note(f"{kind} {loader.f_locals['module'].__name__}")

    sys.addaudithook(audit)


def _in_a_librarys_import() -> bool:
    frame = sys._getframe().f_back
    while frame:
        code, is_main = frame.f_code, frame.f_globals.get("__name__") == "__main__"
        if code.co_name == "<module>" and "-packages/" in code.co_filename and not is_main:
            return True
        frame = frame.f_back
    return False
