- hosts: all
  gather_facts: false
  ignore_errors: true
  vars: {things: [1, two]}
  tasks:
    - name: "error: an item of success_msg is not text"
      assert: {that: true, success_msg: [one, 2]}
    - name: "error: a null fail_msg hides msg"
      assert: {that: false, fail_msg: null, msg: hidden}
      register: asserted
    - name: "error: a missing dir with a name"
      include_vars: {dir: vars/missing, name: nested}
      register: included
    - debug: {msg: ["{{ asserted.msg }}", "{{ included.ansible_facts }}", "{{ nested is defined }}"]}
    - name: "error: null extensions"
      include_vars: {dir: vars/all, extensions: null}
    - name: "error: a null depth is still an option for a dir"
      include_vars: {file: vars/all/one.yml, depth: null}
    - name: "error: a null cacheable"
      set_fact: {word: two, cacheable: null}
    - name: "error: a null verbosity"
      debug: {verbosity: null}
    - name: a list names no variable
      debug: {var: "{{ things }}"}
    - name: nor does a number
      debug: {var: 7}
    - debug: {var: word}
