- hosts: node2
  gather_facts: false
  ignore_errors: true
  vars: {dir: /srv/odd-paths}
  tasks:
    - name: an edit with an unchanged group keeps a setgid bit
      lineinfile: {path: "{{ dir }}/setgid", line: two, group: adm}
    - name: get_url onto a link
      get_url: {url: "file://{{ dir }}/plain", dest: "{{ dir }}/to-file", force: true}
    - name: "error: a link whose path ends in /"
      file: {path: "{{ dir }}/slash/", src: "{{ dir }}/plain", state: link}
    - name: without force, a link to a folder counts as the file
      copy: {src: a, dest: "{{ dir }}/to-folder", force: false}
    - name: "error: the checksum holds for each file of a folder"
      copy: {src: tree, dest: "{{ dir }}/summed", checksum: "00"}
    - name: "error: a folder on the host has no checksum"
      copy: {src: "{{ dir }}/source", dest: "{{ dir }}/summed", remote_src: true, checksum: "00"}
    - name: a folder on the host is not validated, and a link at dest gets the owner too
      copy: {src: "{{ dir }}/source/", dest: "{{ dir }}/to-held", remote_src: true, validate: "true", owner: deploy}
    - name: "error: validate stops the copy of a folder at the first file"
      copy: {src: tree/, dest: "{{ dir }}/real", validate: "false %s"}
    - name: new parents get the attributes too
      file: {path: "{{ dir }}/new/deep", state: directory, attributes: +d}
    - name: "error: a loop of links above the path"
      stat: {path: "{{ dir }}/loop/a"}
    - name: "error: an unknown owner is reported before a bad mode"
      file: {path: "{{ dir }}/plain", owner: nosuchuser, mode: rw}
      register: two_faults
    - name: find knows Python's name for Latin-1
      find: {paths: "{{ dir }}", patterns: "*.txt", contains: caf, encoding: latin-1}
      register: found
    - name: script does not expand ~ in creates
      script: {cmd: say.sh, creates: "~/..{{ dir }}/plain"}
    - name: nor in removes
      script: {cmd: say.sh, removes: "~/..{{ dir }}/plain"}
    - name: a zip is unpacked again for another group
      unarchive: {src: "{{ dir }}/a.zip", dest: "{{ dir }}/unpacked", remote_src: true, group: adm}
      register: unpacked
    - debug: {msg: ["{{ two_faults.msg }}", "{{ found.matched }}", "{{ 'extract_results' in unpacked }}"]}

    - name: Look at the host
      shell: |
        cd {{ dir }}
        find . -mindepth 1 -printf '%p %M %u %g\n' | sort
        cat target to-file
        lsattr -d new | cut -d' ' -f1 | tr -cd d
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
