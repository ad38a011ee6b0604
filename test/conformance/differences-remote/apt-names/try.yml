- name: "{{ item | to_json }}"
  apt: "{{ item.args | default(item) }}"
  check_mode: "{{ item.check | default(false) }}"
  register: r
- name: Look at the host, and put it back
  raw: sh /srv/apt-names/look.sh
  register: seen
  changed_when: false
- debug:
    msg: "{{ [r.keys() | reject('in', ['warnings', 'exception']) | sort | join(' '), (r.msg | default(''))[:30] if r is failed and 'rc' not in r and 'stdout' not in r else '', seen.stdout.split() | join(' ')] }}"
