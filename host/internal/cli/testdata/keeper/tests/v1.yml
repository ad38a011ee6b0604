version: 1
cases:
  - name: replaces other text
    module: keep
    files: {etc/note: old}
    options: {path: "{tmp}/etc/note", content: new}
    expect: {changed: true}
  - name: renders
    module: keep
    vars: {who: "{{ 'wor' ~ 'ld' }}"}
    files: {note: "Hello world\n"}
    options: {path: "{tmp}/note", src: hello.j2, fault: random}
    varies: [id]
    expect: {changed: false}
  - {name: needs a path, module: keep, fails: "missing required arguments: path"}
  - {name: reads, lookup: peek, files: {a: text}, args: ["{tmp}/a"], expect: [text]}
  - {name: doubles, filter: twice, args: [1.5], expect: [1.5, 1.5]}
  - {name: sees text, test: blank, args: [a], expect: false}
