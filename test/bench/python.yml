# Twenty tasks of a community module, in Python. The loop of a single task would share Ansible's start-up among them.
- hosts: all
  gather_facts: false
  tasks:
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key01, value: v01}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key02, value: v02}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key03, value: v03}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key04, value: v04}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key05, value: v05}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key06, value: v06}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key07, value: v07}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key08, value: v08}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key09, value: v09}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key10, value: v10}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key11, value: v11}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key12, value: v12}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key13, value: v13}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key14, value: v14}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key15, value: v15}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key16, value: v16}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key17, value: v17}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key18, value: v18}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key19, value: v19}
    - community.general.git_config: {scope: file, file: /tmp/bench.gitconfig, name: bench.key20, value: v20}
