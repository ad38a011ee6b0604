- hosts: node1
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        rm -rf /srv/idioms && mkdir -m 755 /srv/idioms && cd /srv/idioms
        command -v unzip || apt-get -qq install -y unzip
        mkdir -m 755 app flat zip && printf 'a\nb\n' > lines
        for version in 1 2; do
          echo $version > app/version && touch -d @1000000000 app/version app
          python3 -m zipfile -c $version.zip app
        done
        tar -czf app.tgz app

    - name: An empty insertbefore means the end
      lineinfile: {path: /srv/idioms/lines, line: c, insertbefore: ""}

    - name: A stripped top folder gives its owner and mode to dest
      unarchive:
        src: /srv/idioms/app.tgz
        dest: /srv/idioms/flat
        remote_src: true
        extra_opts: [--strip-components=1]
        owner: deploy
        mode: "0750"
      loop: [first, again]

    - name: Two zips differ only in content
      unarchive: {src: "/srv/idioms/{{ item }}.zip", dest: /srv/idioms/zip, remote_src: true}
      loop: [1, 2, 2]

    - name: Look at the host
      shell: cd /srv/idioms && cat lines zip/app/version && stat -c '%n %a %U' flat
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
