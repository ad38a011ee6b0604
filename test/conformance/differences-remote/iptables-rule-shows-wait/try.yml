- name: "{{ item.title }}"
  iptables: "{{ item.args | combine({'chain': 'ZZ-WAIT'}) }}"
  check_mode: "{{ item.check | default(false) }}"
  register: r
  ignore_errors: true
- name: Look at the host
  raw: iptables -S ZZ-WAIT 2>/dev/null
  register: seen
  changed_when: false
- debug:
    msg:
      keys: "{{ r.keys() | reject('in', ['warnings', 'exception']) | sort | join(' ') }}"
      values: "{{ r | dict2items | selectattr('key', 'in', ['rule']) | items2dict }}"
      host: "{{ seen.stdout_lines }}"
