- hosts: all
  gather_facts: false
  tasks:
    - shell: mkdir -p made/sub && touch made/a made/.hidden && ln -s a made/link && ln -s nowhere made/broken
    - name: kinds of file
      debug:
        msg: "{{ [item is exists, item is link_exists, item is file, item is directory, item is link, item is mount] }}"
      loop: [made/a, made/link, made/broken, made/sub, made/a/below, /, "", "~"]
    - name: patterns and links
      debug:
        msg:
          - "{{ 'made/*' | fileglob | sort }}"
          - "{{ 'none/*' | fileglob }}"
          - "{{ ['made/link', 'made/broken', 'made/x/y', 'made/sub/../a'] | map('realpath') | map('relpath') }}"
          - "{{ 'made/link' is same_file('made/a') }}"
          - "{{ '~root/x' | expanduser }} {{ '${*}$' | expandvars }}"
          - "{{ '%F %H %z' | strftime(1720000000) == lookup('pipe', 'date -d @1720000000 +\"%F %H %z\"') }}"
