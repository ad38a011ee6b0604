- hosts: node1
  gather_facts: false
  tasks:
    - name: Look like a bare image
      shell: |
        dpkg -s python3-apt && touch /run/had-python3-apt
        dpkg --purge hello && apt-get -qq purge -y python3-apt && rm -f /var/lib/apt/lists/*_*

    - name: Install without update_cache
      apt: {name: hello}

    - name: Put things back
      shell: |
        hello && dpkg --purge hello || exit
        if rm /run/had-python3-apt; then apt-get -qq install -y python3-apt; fi
