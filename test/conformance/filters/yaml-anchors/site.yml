- hosts: all
  gather_facts: false
  vars:
    l: [1]
    other: "{{ l }}"
    twice: {a: "{{ l }}", b: "{{ l }}"}
    aliased: {a: &x [2], b: *x}
  tasks:
    - set_fact:
        fact: "{{ {'a': l, 'b': l} }}"
    - name: variables never share
      debug:
        msg: "{{ [twice | to_yaml, aliased | to_yaml, fact | to_yaml, [l, other] | to_yaml, [twice] | map('to_yaml') | list] }}"
    - name: one variable used twice does
      debug:
        msg: "{{ [[l, l] | to_yaml, {'z': twice, 'y': l, 'x': twice, 'w': l} | to_nice_yaml] }}"
