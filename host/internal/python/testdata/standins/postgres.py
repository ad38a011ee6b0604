"""Writes down what psycopg2 does, for a test that compares the stand-in with the real driver. It is a module too."""

import datetime
import decimal
import json
import os
import random
import re

import psycopg2
from psycopg2 import errorcodes, errors, extensions, extras, sql

PLACE = json.load(open("place.json"))  # the server's folder and port, and what to try
LOCAL = dict(host=PLACE["folder"], port=PLACE["port"], user="admin", dbname="postgres")
PIECES = ["'", "''", "\\", "\\'", '"', "%", "%s", "%(a)s", "--", "/*", ";", "$$", "{", "}", ",", "NULL", " ", "\n", "\t", "a", "E", "é", "表", "¥", "😀", "\x7f"]
seen = []


def shown(value):
    if isinstance(value, (list, tuple)):
        return [shown(item) for item in value]
    return (value.format, bytes(value)) if isinstance(value, memoryview) else value


def note(what, do):
    try:
        outcome = ascii(shown(do()))
    except Exception as error:
        outcome = f"{type(error).__name__} {getattr(error, 'pgcode', '')} {ascii(str(error))}"
    seen.append(f"{ascii(what)[:100]} -> {outcome}")


def generated(r, depth=0):
    zone = r.choice([None, datetime.timezone.utc, datetime.timezone(datetime.timedelta(minutes=r.randrange(-900, 900)))])
    moment = datetime.datetime(2, 1, 1, tzinfo=zone) + datetime.timedelta(r.randrange(3_000_000), r.randrange(86400), r.choice([0, r.randrange(10**6)]))
    text = "".join(r.choice(PIECES) for _ in range(r.randrange(7)))
    plain = [
        None, r.random() < 0.5, text, text, text, text, text + r.choice(["\0", "\udc80", "", ""]), r.randrange(-(10 ** r.randrange(25)), 10**9),
        (r.random() - 0.5) * 10.0 ** r.randrange(-30, 30), r.choice([float("nan"), float("inf"), -float("inf"), -0.0]), r.randbytes(r.randrange(6)),
        decimal.Decimal(r.randrange(-(10**9), 10**9)).scaleb(r.randrange(-12, 5)), decimal.Decimal(r.choice(["NaN", "-Inf", "-0"])),
        moment, moment.date(), moment.timetz(), datetime.timedelta(r.randrange(-999, 999), r.randrange(86400), r.randrange(10**6)),
    ]
    if depth > 2 or r.random() < 0.65:
        return r.choice(plain)
    items = [generated(r, depth + 1) for _ in range(r.randrange(4))]
    return r.choice([items, items, tuple(items), [r.choice(plain)] * 2, [None] * len(items), [[None]] * len(items), {"a": 1}, extras.Json([text])])


def result(cursor, query, values=None):
    cursor.execute(query, values)
    return cursor.rowcount, cursor.statusmessage, cursor.description and ([tuple(column) for column in cursor.description], cursor.fetchall())


def quoting():
    r, cursor = random.Random(1), psycopg2.connect(**LOCAL).cursor()
    for number in range(PLACE["values"]):
        note(number, lambda: cursor.mogrify("%s", [generated(r)]))
    for _ in range(PLACE["values"] // 4):
        query = "".join(r.choice(["%s", "%s", "%%", "%(a)s", "%(b)s", "%(c)s", "%d", " ", "'", "-"]) for _ in range(r.randrange(5))) + r.choice(["", "", "%"])
        values = r.choice([None, [], [-1], ["%s", None], {}, {"a": "%(b)s", "b": -2}])
        note((query, values), lambda: cursor.mogrify(query, values))


def round_trips():
    for encoding, conforming in [("UTF8", "on"), ("UTF8", "off"), ("LATIN1", "on"), ("WIN1252", "off")]:
        connection = psycopg2.connect(**LOCAL, client_encoding=encoding, options=f"-c standard_conforming_strings={conforming} -c TimeZone=Asia/Kolkata")
        connection.autocommit = True
        r, cursor = random.Random(2), connection.cursor()
        for number in range(PLACE["values"] // 8):
            value = generated(r)
            note((encoding, conforming, number), lambda: result(cursor, "select %s", [value]))
            if isinstance(value, str) and "\0" not in value and encoding == "UTF8":  # in others, psycopg2 garbles a name
                note("as a name", lambda: result(cursor, sql.SQL("select {} {n}").format(sql.Literal(value), n=sql.Identifier(value))))


QUERIES = [
    "", " ", "select 1; select 2", "select 1; set work_mem = 999", "show work_mem", "create temp table t (a int primary key)", "select",
    "insert into t values (1), (2)", "insert into t values (1)", "update t set a = a + 5 returning a", "delete from t where false", "select 1 / 0",
    "select 1\r\nfrom t where 'é漢' = \tnope", "select 1; select nope", "copy t to stdout", "copy t from stdin", "select 1 from",
    *(f"select {'1+' * a}nope{'+1' * b}" for a in (0, 20, 22, 25, 60) for b in (0, 3, 4, 60)), "select '" + "漢" * 50 + "', nope, '" + "漢" * 50 + "'",
    "do $$ begin raise 'x' using detail = 'd', hint = 'h', errcode = '22999'; end $$", "do $$ begin perform nope; end $$",
    "do $$ begin raise notice 'x' using detail = 'd'; end $$", "drop table if exists absent", "listen a; notify a",
    "select 'infinity'::date, '-infinity'::timestamp, 'infinity'::timestamptz, '24:00'::time, '1:02:03.5+05:30'::timetz",
    "select '0001-01-01 BC'::date", "select '10000-01-01'::timestamp", "select '1 year 2 mons -3 days -04:05:06.7'::interval, '-1 year 99999 hours'::interval",
    """select 1.5::float4, 2.5::numeric(4,1), 1::oid, 'a'::"char", 'a'::char(3), '1'::xid, '1 2'::int2vector, '{"a": 1.5}'::json, '[1]'::jsonb, 't'::regclass""",
    """select '[0:1]={1,2}'::int[], '{{a,NULL},{"NULL","b\\""}}'::text[], '{1.1.1.1}'::inet[], '{t}'::bool[], array[row(1)], array['{}'::json], '{a}'::name[]""",
    "set bytea_output = escape; select '\\x005c27ff41'::bytea", "select repeat('x', 3000000) = '', length(string_agg('y', '')) from generate_series(1, 9)",
]


def statements():
    connection = psycopg2.connect(**LOCAL, options="-c DateStyle=German")
    connection.set_session(autocommit=True)
    cursor = connection.cursor()
    for query in QUERIES:
        note(query, lambda: result(cursor, query))
    note("state", lambda: (connection.notices, connection.server_version, connection.encoding, connection.info.server_version))
    note("large", lambda: sum(len(row[0]) for row in result(cursor, "select repeat('x', 999) from generate_series(1, 3000)")[2][1]))
    note("many", lambda: (cursor.executemany("insert into t values (%s)", [[21], [22]]), cursor.rowcount))
    for factory in (extras.DictCursor, extras.RealDictCursor):
        cursor = connection.cursor(cursor_factory=factory)
        cursor.execute("select n a, 2 b, 3 a from generate_series(1, 4) n")
        row = cursor.fetchone()
        note("rows", lambda: (dict(row), list(row), "a" in row, 1 in row, row.get("c"), len(cursor.fetchmany(2)), len(list(cursor)), cursor.fetchone()))
    for code in sorted(code for code in vars(errorcodes).values() if isinstance(code, str) and re.fullmatch("[2-9FHPX][0-9A-Z]{4}", code)):
        if code != "22020":  # which psycopg2 names, and has no exception for
            note(code, lambda: ([kind.__name__ for kind in errors.lookup(code).__mro__], errorcodes.lookup(code)))


STEPS = [
    "k.execute('insert into t values (1)')", "k.execute('select 1 / 0')", "c.commit()", "c.rollback()", "c.set_session(autocommit=True)",
    "c.set_session(readonly=True)", "c.set_session('serializable', False, True)", "setattr(c, 'autocommit', False)", "c.set_isolation_level(0)",
    "c.set_isolation_level(2)", "c.set_client_encoding('latin-1')", "c.set_client_encoding('utf8')", "k.fetchall()",
    "result(k, \"select count(*), current_setting('transaction_isolation') from t\")",
]


def transactions():
    r = random.Random(3)
    for _ in range(30):
        c = psycopg2.connect(**LOCAL)
        k = c.cursor()
        k.execute("create temp table t (a int)")
        c.commit()
        for step in [r.choice(STEPS) for _ in range(8)] + ["c.close()", r.choice(STEPS)]:
            note(step, lambda: (eval(step, globals(), {"c": c, "k": k}), c.status, c.autocommit, c.closed, c.closed or c.get_transaction_status()))


def login(environment, settings):
    os.environ.update(environment)
    try:
        with psycopg2.connect(**settings) as connection:
            query = "select current_user, current_database(), current_setting('application_name'), ssl from pg_stat_ssl where pid = pg_backend_pid()"
            return result(connection.cursor(), query)[2][1]
    except psycopg2.OperationalError as error:  # OpenSSL and Go have words of their own
        return re.sub(r"(SSL error|server certificate for|channel binding).*", "TLS", str(error))
    finally:
        for name in environment:
            del os.environ[name]


def logins():
    folder, port = PLACE["folder"], PLACE["port"]
    tcp = dict(host="127.0.0.1", port=port, dbname="postgres", password="pass")
    cases = [dict(user=user, password=password) for user in ("scram", "md5", "plain") for password in ("pass", "wrong", "")]
    cases += [dict(user="odd", password=password) for password in ("ﬁ\u00a0'\\:\u00ad", "fi '\\:")] + [dict(user="raw", password="ﬁ\x07")]
    for mode in ("disable", "allow", "prefer", "require", "verify-ca", "verify-full", "other"):
        cases += [dict(user=user, sslmode=mode) for user in ("scram", "secured", "open")]
        cases += [dict(user="scram", sslmode=mode, sslrootcert=root) for root in ("server.crt", "client.crt")]
        cases += [dict(user="scram", sslmode=mode, sslrootcert="server.crt", host="elsewhere", hostaddr="127.0.0.1")]
    cases += [dict(user="client", sslcert="client.crt", sslkey=key) for key in ("client.key", "loose.key", "absent.key")] + [dict(user="client")]
    cases += [dict(user=user, channel_binding=binding) for user in ("scram", "md5") for binding in ("require", "disable")]
    cases += [dict(user="scram", target_session_attrs=kind) for kind in ("read-write", "read-only", "primary", "standby", "prefer-standby")]
    cases += [dict(user="scram", **one) for one in ({"dbname": "absent"}, {"port": "x"}, {"port": "1,2"}, {"other": 1}, {"host": f"{folder}/no,127.0.0.1"})]
    cases += [dict(user=user, host=folder) for user in ("peer", "scram")] + [dict(host=f"{folder}/no"), dict(service="absent")]
    cases += [dict(user=user, password=None, passfile=file) for user in ("scram", "odd", "md5") for file in ("pgpass", "absent")]
    for case in cases:
        note(case, lambda: login({}, tcp | case))
    inherited = dict(PGHOST="127.0.0.1", PGPORT=str(port), PGUSER="md5", PGPASSWORD="pass", PGDATABASE="template1", PGSSLMODE="disable", PGAPPNAME="x")
    for settings in ({}, {"user": "scram"}, {"service": "mine"}, {"dsn": "user = 'plain' application_name=a\\ b"},
                     {"dsn": f"postgresql://scram:p%61ss@127.0.0.1:{port}/postgres?sslmode=require"}):
        note(settings, lambda: login(inherited | {"PGSERVICEFILE": "services"}, settings))
    note("at home", lambda: login({"HOME": folder + "/home"}, tcp | dict(user="scram", password=None, sslmode="verify-full")))


if __name__ == "__main__":
    for part in PLACE["parts"]:
        globals()[part]()
    with open("seen.txt", "w") as file:
        file.write("\n".join(seen) + "\n")
    print("{}")
