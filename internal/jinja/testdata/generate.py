"""Prints random templates for record.py, to compare the engine with Ansible.

    python generate.py SEED COUNT | python record.py > /tmp/random.jsonl
    go test .. -run Recorded -recorded /tmp/random.jsonl

In the grammar, <kind> stands for one of that kind's choices. The choices after
"|||" hold no further kinds of their own sort and end the recursion.
"""
import json
import random
import re
import sys

GRAMMAR = {
    "int": r"""
        (<int> + <int>); <int> - <int>; <int> * <int>; (<int> // <int>); (<int> % <int>); (-<int>); (<int> ** <small>)
        <any> | int; <str> | int(<small>, <base>); <seq> | length; <int> | abs; <str>.find(<str>); <str>.rfind(<str>, <small>)
        <str>.count(<str>, <small>, <small>); <list>.index(<any>); <list>.count(<any>); <str> | wordcount; <ints> | sum
        <int> | round(<small>); (<int>).bit_length(); <str>.index(<str>); <ints> | max; (<time> - dt).days; <time>.weekday()
        ||| i; z; neg; big; 0; 1; 2; 10; 255; 1_000; 0x1f; 0b11; 9223372036854775807; t; 1234567""",
    "small": "||| 0; 1; 2; 3; 5; 8; -1; -2; 12; 20",
    "base": "||| 0; 2; 8; 10; 16; 36",
    "float": r"""
        (<num> / <num>); (<float> + <num>); <float> * <num>; (<num> // <float>); (<float> % <num>); (<float> ** <num>)
        <any> | float; <float> | round(<small>); <num> | round(<small>, 'ceil'); <num> | round(method='floor'); <float> | abs
        (<time> - <time>).total_seconds()
        ||| f; 0.0; 0.1; 1.5; 2.675; 1e16; 1e-5; 0.5; 123456.789; -3.25; 1e22""",
    "num": "<int>; <float> ||| i; f",
    "bool": r"""
        (<any> == <any>); (<any> != <any>); (<num> <order> <num>); (<str> <order> <str>); (<list> <order> <list>)
        (<any> <order> <any>); (<num> <order> <num> <order> <num>); (<any> in <seq>); (<str> not in <str>); (not <any>)
        (<any> is <test>); (<any> is not <test>); <str>.<is>(); <str>.startswith(<str>); <str>.endswith((<str>, 'd'), <small>, <small>)
        (<int> is divisibleby <small>); (<any> is in <seq>); (<time> <order> <time>)
        ||| t; no; true; False""",
    "order": "||| <; <=; >; >=",
    "is": "||| isalpha; isdigit; isalnum; islower; isupper; isspace; istitle; isnumeric; isidentifier; isascii; isprintable",
    "test": """||| defined; undefined; none; string; number; integer; float; boolean; mapping; sequence; iterable; callable
        odd; even; lower; upper; true; false; eq(1); ne('a'); gt(1); sameas(none)""",
    "str": r"""
        (<any> ~ <any>); (<str> + <str>); (<str> * <small>); <str>[<slice>]; <str>[<small>]; (<any> | string)
        (<any> | <textfilter>); (<str> | <textfilter>); <str>.<textmethod>; (<str> | replace(<any>, <any>, <small>))
        <str>.replace(<str>, <str>); <str>.strip(<str>); <str>.removeprefix(<str>); <str>.join(<strs>); (<seq> | join(<str>))
        ('<percent>' % <any>); ('<percent>' % <num>); ('<percent> <percent>' % (<num>, <any>)); ('%(b)s %(a)r' % <dict>)
        ('<percent>' | format(<num>)); '{<spec>}'.format(<any>); '{<spec>}'.format(<num>); '{<spec>}{{}}{<spec>}'.format(<int>, <str>)
        '{0[0]} {k!r:>{1}}'.format(<seq>, <small>, k=<any>); (<num> | filesizeformat(<bool>)); (<any> | tojson(<small>))
        (<any> | pprint); ([<any>, <list> * 5, {'k': <str> * 9, 'a': <dict>}] | pprint); <time>.strftime('%<stamp> %-<stamp>')
        <time>.isoformat(); (<dict> | xmlattr); <str>.encode().decode(); (<any> | type_debug); (<prose> | <prosefilter>)
        ||| s; e; u; ns; ml; sl; 'a'; 'b'; ' '; ','; 'l'; '1.5'; ' 42 '; '0x1F'; '1_0'; '-5'; "it's"; 'a,b,,c'; 'True'; 'A-b c_d'; '<b>&amp;</b>'; 'a\tb'""",
    "prose": r"""(<prose> ~ ' ' ~ <prose>); (<prose> ~ <str>)
        ||| 'a well-known, state-of-the-art tool--really'; 'see (http://example.com/a_(b)), www.example.org.'; 'mail a@example.com or example.net:80/x?y'; ml; 'x-ray e-mail --flag'""",
    "prosefilter": """||| wordwrap(<small>); wordwrap(<small>, false); wordwrap(<small>, true, '|', false); urlize; urlize(<small>, true, '_b')
        truncate(<small>); truncate(<small>, true, '.', 0); title; pprint""",
    "stamp": "||| a; A; b; B; c; d; D; e; F; H; I; j; k; m; M; p; S; T; u; U; V; w; W; x; y; Y; z",
    "textfilter": """||| upper; lower; title; capitalize; trim; trim('aH'); center(<small>); indent; indent(2, true); indent('>', blank=true)
        e; forceescape; striptags; urlencode; tojson; reverse; first; last; safe; truncate(9); to_json""",
    "textmethod": """||| upper(); lower(); title(); capitalize(); swapcase(); casefold(); strip(); lstrip(); rstrip(); zfill(<small>)
        center(<small>, '*'); ljust(<small>); rjust(<small>, '0'); expandtabs(<small>); translate(''.maketrans('ab', 'xy', 'l'))""",
    "percent": "||| %<flag><width><precision><verb>",
    "flag": "||| _; _; -; 0; +; #; -0; +0",
    "width": "||| _; _; 1; 6; 12",
    "precision": "||| _; _; .0; .2; .10",
    "verb": "||| s; s; d; d; f; f; r; x; X; o; e; g; G; i; a",
    "spec": "||| _; !r; !s:<align><width>; :<align><sign><width><group><precision><type>; :<sign><width><group><type>",
    "align": "||| _; _; <; >; ^; =; *^; 0>",
    "sign": "||| _; _; _; +; #; 0; +#0",
    "group": "||| _; _; _; ,",
    "type": "||| _; _; _; d; s; f; e; g; x; b; %",
    "slice": "||| <small>:; :<small>; <small>:<small>; ::<small>; <small>:<small>:<small>; :; none:<small>",
    "ints": "(range(<small>, <small>, <small>) | list); [<int>, <int>]; (<seq> | map('int')) ||| l; el; range(4)",
    "strs": """<str>.split(); <str>.split(<str>); <str>.rsplit(<str>, <small>); <str>.split(none, <small>); <str>.rsplit(maxsplit=1)
        <str>.splitlines(<bool>); <str>.partition(<str>); <str>.rpartition(<str>); [<str>, <str>]; (<seq> | map('string')) ||| ls""",
    "list": """
        <ints>; <strs>; [<any>, <any>]; (<list> + <list>); (<list> * <small>); <list>[<slice>]; (<seq> | list); (<seq> | reverse)
        (<seq> | sort(<bool>, <bool>)); (<seq> | batch(<small>, <any>)); (<seq> | slice(<small>)); (<seq> | slice(3, 0))
        (<seq> | select); (<seq> | reject('<name>')); (<seq> | select('>', <any>)); (<seq> | map('default', 1, true))
        (<rows> | map(attribute=<key>)); (<rows> | map(attribute=<key>, default=<any>)); (<rows> | groupby(<key>, 0, <bool>))
        (<dict> | dictsort(by='value')); (<dict> | dictsort(reverse=<bool>)); (<dict> | items); <rows>; (<list> | sum(start=[]))
        (<seq> | map('extract', <any>))
        ||| l; ls; el; ll; ld""",
    "name": "||| odd; string; none; defined; number; mapping",
    "rows": """(<rows> | selectattr(<key>)); (<rows> | rejectattr(<key>, '<name>')); (<rows> | selectattr(<key>, 'eq', <any>))
        (<rows> | sort(attribute=<key>)); (<rows> | sort(attribute='n,v', reverse=true)) ||| ld; ll; [d, d]""",
    "key": "||| 'n'; 'v'; 'w'; 0; '1'; 'c.x'; 'a.0'",
    "dict": "{<str>: <any>, <int>: <any>}; {'b': <any>, 'a': <any>}; dict(<dict>, k=<any>); dict(<list>); <dict>.copy() ||| d; ed",
    "seq": "<list>; <list>; <str>; <dict>; (<any>, <any>); <dict>.keys(); <dict>.values(); <dict>.items(); <any> ||| l; s; d; ()",
    "time": "(<time> + (<time> - dt) * <small>); <time>.replace(day=<small>); <time>.replace(year=2023, month=<small>, hour=23) ||| dt",
    "any": """
        <int>; <float>; <bool>; <str>; <str>; <list>; <dict>; <seq>; (<any> and <any>); (<any> or <any>); (<any> if <any> else <any>)
        (<any> | default(<any>)); (<any> | d(<any>, true)); <seq>[<small>]; <dict>[<key>]; <dict>.a; <dict>.get(<any>, <any>); (<seq> | first)
        (<seq> | last); (<seq> | min); (<rows> | max(attribute=<key>)); (<any> <op> <any>); (<any> if <bool>); (<time> - <time>)
        ||| n; x; i; s; l; d; f; t; none; d.zz; e; (1,)""",
    "op": "||| +; -; *; /; //; %",
    "body": """
        <body><body>; <text><body><text>; <open>if <cond><close><body><open>endif<close>
        <open>if <cond><close><body><open>elif <cond><close><body><open>else<close><body><open>endif<close>
        <open>for v in <over><close><body>{{ <inloop> }}<open>endfor<close>
        <open>for v in <over> if v != <local><close>{{ <inloop> }}<body><open>else<close><body><open>endfor<close>
        <open>set <var> = <local><close><body>; <open>set <var><close><body><open>endset<close>{{ <var> }}
        <open>with <var> = <local>, w = <local><close><body><open>endwith<close>; <open>filter upper<close>x<body><open>endfilter<close>
        <open>macro m(v, w=<local>)<close><body><open>endmacro<close>{{ m(<local>) }}<body>{{ m(w=1, v=2) }}
        <open>macro c()<close>({{ caller(<local>) }})<open>endmacro<close><open>call(v) c()<close><body><open>endcall<close>
        <open>raw<rawclose><text>{{ x }}<text><open>endraw<close>
        ||| <text>; {{ <local> }}; {{- <local> -}}; {#<mark> c <mark>#}; {{ l.append(<local>) }}; {{ [v | d(0), w | d(0)] }}""",
    "open": "||| {%<mark> _",
    "close": "||| _ <mark>%}",
    "rawclose": "||| _ %}; _ -%}",
    "mark": "||| _; _; _; -; +",
    "text": "||| a; _ _; ¶; ¶  _; b¶¶; _  c  _; [; ]; 1; ,",
    "var": "||| v; w; s",
    "local": "||| v | d('-'); w | d(5); s; 1; ls; n; t; 'q'; ll | to_json",
    "cond": "||| t; no; v is defined; w | d(0)",
    "over": "||| ls; el; d; 'ab'; range(2)",
    "inloop": "||| v; loop.index; loop.revindex0; loop.first; loop.last; loop.length; loop.cycle(1, 2); loop.previtem | d; loop.nextitem | d; loop.changed(v)",
    "template": """{{ [<any>] }}; {{ [<str>] }}; {{ <any> }}; {{ <str> }}; {{ <list> }}; {{ [<num>] }}; {{ <bool> }}; <body>; <body>
        #jinja2: lstrip_blocks:True¶<body>; #jinja2:trim_blocks:False, lstrip_blocks:True¶<body>; #jinja2:newline_sequence:'\\r\\n'¶<body> |||""",
}


def choices(text):
    return [choice.strip() for choice in re.split(r"; |\n", text) if choice.strip()]


RULES = {kind: [choices(part) for part in text.split("|||")] for kind, text in GRAMMAR.items()}
KIND = re.compile("<(" + "|".join(RULES) + ")>")


def expand(kind, depth):
    nested, leaves = RULES[kind]
    go_deeper = nested and (not leaves or depth > 0 and random.random() < 0.8)
    choice = random.choice(nested if go_deeper else leaves)
    choice = re.sub(r"^_|(?<= )_$", "", choice).replace("¶", "\n")  # _ keeps an edge of a choice
    return KIND.sub(lambda match: expand(match[1], depth - 1), choice)


random.seed(int(sys.argv[1]))
for _ in range(int(sys.argv[2])):
    print(json.dumps([expand("template", random.randint(2, 4))]))
