- hosts: all
  gather_facts: false
  ignore_errors: true
  module_defaults: {debug: {msg: default}, apt: {bogus: 1}}
  tasks:
    - {n.c.pong: , register: r, module_defaults: {group/n.c.g: {data: grouped}}}
    - debug: {msg: "{{ r.ping }}"}
    - {name: omit drops the default too, debug: {msg: "{{ omit }}"}}
    - {name: "error: defaults reach the module that package runs", package: {name: bash, use: apt}, check_mode: true}
    - copy: {content: "a\nb\na\nb\nc\na\nb\n\n\nx\n\ny\n", dest: ./out}
    - {copy: {content: "b\na\nb\na\nc\n\nb\n\nx\n\n\ny", dest: ./out}, diff: true}
