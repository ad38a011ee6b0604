"""Answers the host's requests."""

import random
import sys
import warnings

from wasible import system

system.install()  # before anything keeps a function of the system's that it replaces

from wasible import failures, host, kinds, plugin, prepare, wire  # noqa: E402

warnings.simplefilter("ignore")
prepare.freeze()


def _run(message: bytes) -> bytes:
    if host.phase is not host.Phase.RUNNING:
        host.phase = host.Phase.RUNNING
        random.seed()  # or every instance would draw the image's numbers
    host.warnings = []
    try:
        kind = kinds.load(plugin.header()["kind"])
        host.on_controller, host.request = kind.ON_CONTROLLER, wire.loads(message)
        system.begin()
        try:
            # Encoding may run more of the plugin's code, as in a generator.
            value = wire.dumps(kind.run(host.request))
        finally:
            system.end()
        return b'{"value":%s,"warnings":%s}' % (value, wire.dumps(host.warnings))
    except BaseException as error:
        return wire.dumps({"error": failures.as_error(error), "warnings": host.warnings})
    finally:
        sys.stdout.flush()


def serve(message: bytes) -> bytes:
    if message[:1] == b"{":
        return _run(message)
    word, _, rest = message.partition(b"\0")
    if word == b"compile":
        return prepare.compile_source(*rest.split(b"\0", 1))
    if word == b"preload":
        return prepare.preload(rest.decode().split())
    return prepare.describe()
