- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    data: {a: 1}
    json: "{{ data | to_json }}"
    nested: {json: "{{ data | to_json }}"}
    placeholder: "{0}"
    copied: "{{ placeholder }}"
  tasks:
    - name: through a variable
      debug: {msg: "{{ json }}"}
    - name: inside a dict
      debug: {msg: "{{ nested.json }}"}
    - name: the whole dict
      debug: {var: nested}
    - name: chosen by ternary
      debug: {msg: "{{ true | ternary(json, '') }}"}
    - name: changed by another filter
      debug: {msg: "{{ json | trim }}"}
    - set_fact: {fact: "{{ data | to_json }}"}
    - name: through hostvars
      debug: {msg: "{{ hostvars[inventory_hostname].fact }}"}
    - name: text that spells a set
      debug: {msg: "is {{ copied }}"}
    - name: "error: a host that is not there"
      debug: {msg: "{{ hostvars['ghost'].a }}"}
      register: no_host
    - name: "error: a variable that is not there"
      debug: {msg: "{{ hostvars[inventory_hostname].ghost }}"}
      register: no_variable
    - assert:
        quiet: true
        that:
          - no_host.msg is search("hostvars\\['ghost'\\].? is undefined")
          - no_variable.msg is search("HostVarsVars object' has no attribute 'ghost'")
