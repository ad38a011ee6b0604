- name: "{{ item | to_json }}"
  dnf: "{{ item.args | default(item) }}"
  check_mode: "{{ item.check | default(false) }}"
  register: r
- name: Look at the host, and put it back
  raw: sh /srv/dnf-names/look.sh
  register: seen
  changed_when: false
- debug:
    msg: "{{ [r.results | default([]) | sort, (r.msg | default(''))[:22], r.failures | default([]), r.rc | default(none), seen.stdout.split() | join(' ')] }}"
