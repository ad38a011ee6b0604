"""Messages go to wasible's own log, which -vvv shows."""

from wasible import host

LOG_EMERG, LOG_ALERT, LOG_CRIT, LOG_ERR, LOG_WARNING, LOG_NOTICE, LOG_INFO, LOG_DEBUG = range(8)
LOG_KERN, LOG_USER, LOG_MAIL, LOG_DAEMON, LOG_AUTH, LOG_SYSLOG, LOG_LPR, LOG_NEWS, LOG_UUCP, LOG_CRON, LOG_AUTHPRIV, LOG_FTP = range(0, 96, 8)
LOG_LOCAL0, LOG_LOCAL1, LOG_LOCAL2, LOG_LOCAL3, LOG_LOCAL4, LOG_LOCAL5, LOG_LOCAL6, LOG_LOCAL7 = range(128, 192, 8)
LOG_PID, LOG_CONS, LOG_ODELAY, LOG_NDELAY, LOG_NOWAIT, LOG_PERROR = 1, 2, 4, 8, 16, 32

_ident, _mask = "", 0xFF


def openlog(ident: str = "", logoption: int = 0, facility: int = LOG_USER) -> None:
    global _ident
    _ident = ident


def closelog() -> None:
    openlog()


def syslog(priority: int | str, message: str = "", /) -> None:
    level, message = (LOG_INFO, priority) if isinstance(priority, str) else (priority & 7, message)
    if _mask & LOG_MASK(level):
        host.batch({"op": "log", "name": f"{_ident}: {message}" if _ident else message})


def setlogmask(maskpri: int, /) -> int:
    global _mask
    old, _mask = _mask, maskpri or _mask
    return old


def LOG_MASK(pri: int, /) -> int:
    return 1 << pri


def LOG_UPTO(pri: int, /) -> int:
    return (2 << pri) - 1
