- name: "{{ item.title }}"
  expect: "{{ item.args | combine({'chdir': '/srv/expect-stops'}) }}"
  check_mode: "{{ item.check | default(false) }}"
  register: r
  ignore_errors: true
- name: Look at the host
  raw: sleep {{ item.wait | default(1) }}; cd /srv/expect-stops; cat out 2>/dev/null; rm -f out
  register: seen
  changed_when: false
- debug:
    msg:
      keys: "{{ r.keys() | reject('in', ['warnings', 'exception']) | sort | join(' ') }}"
      values: "{{ r | dict2items | selectattr('key', 'in', ['msg', 'rc']) | items2dict }}"
      host: "{{ seen.stdout_lines }}"
