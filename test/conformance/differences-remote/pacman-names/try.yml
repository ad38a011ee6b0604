- name: "{{ item | to_json }}"
  community.general.pacman: "{{ item.args | default(item) }}"
  check_mode: "{{ item.check | default(false) }}"
  register: r
- name: Look at the host, and put it back
  raw: sh /srv/pacman-names/look.sh
  register: seen
  changed_when: false
- debug:
    msg: "{{ [r.packages | default(none), (r.msg | default(''))[:22], r.diff | default(none), seen.stdout.split() | join(' ')] }}"
