- name: "{{ item.title }}"
  debconf: "{{ item.args | combine({'name': 'zz-answers'}) }}"
  check_mode: "{{ item.check | default(false) }}"
  register: r
  ignore_errors: true
- name: Look at the host
  raw: debconf-get-selections | grep ^zz-answers | sort
  register: seen
  changed_when: false
- debug:
    msg:
      keys: "{{ r.keys() | reject('in', ['warnings', 'exception']) | sort | join(' ') }}"
      values: "{{ r | dict2items | selectattr('key', 'in', ['diff']) | items2dict }}"
      host: "{{ seen.stdout_lines }}"
