- hosts: node1
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        rm -rf /srv/archive && mkdir -m 755 /srv/archive && cd /srv/archive
        mkdir -p tree/sub && echo a > tree/a.txt && echo b > tree/sub/b.log && echo c > single && echo d > spent && ln -s a.txt tree/link
        find . -exec touch -h -d @1000000000 {} +

    - name: Each request twice
      community.general.archive: "{{ item.0 }}"
      loop: "{{ requests | product([1, 2]) }}"
      loop_control: {label: "{{ item.1 }}"}
      register: r
      vars:
        requests:
          - {path: /srv/archive/tree, dest: /srv/archive/whole.tgz, mode: '0600'}
          - {path: /srv/archive/tree/, dest: /srv/archive/inside.tar, format: tar, exclusion_patterns: ['*.log']}
          - {path: ['/srv/archive/tree/*', /srv/archive/gone], exclude_path: /srv/archive/tree/link, dest: /srv/archive/some.tgz}
          - {path: /srv/archive/single}
          - {path: /srv/archive/single, dest: /srv/archive/forced.tgz, force_archive: true}
          - {path: /srv/archive/spent, remove: true}
    - debug:
        msg: "{{ item.dest }} {{ item.dest_state }} {{ item.arcroot }} {{ item.archived | sort }} {{ item.missing }} {{ item.mode }}"
      loop: "{{ r.results }}"
      loop_control: {label: "{{ item.dest }}"}

    - name: A folder needs a dest
      archive: {path: /srv/archive/tree}
      ignore_errors: true

    - name: Look at the host
      shell: |
        cd /srv/archive; ls; zcat single.gz spent.gz
        for f in *.tgz *.tar; do echo $f $(tar -tf $f | sort); done
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
