- hosts: all
  gather_facts: false
  ignore_errors: true
  roles: [r]
  vars: {broken: "{{ nope }}"}
  tasks:
    - name: "q('nested', [[1, [2]], 3], [[4, [5]]], 'ab')"
      debug:
        msg: "{{ [q('nested', [[1, [2]], 3], [[4, [5]]], 'ab')] }}"
    - name: "q('nested', [[1, [2]]], [[4, [5]]])"
      debug:
        msg: "{{ [q('nested', [[1, [2]]], [[4, [5]]])] }}"
    - name: "q('nested', [[1, [2]], 'ab'])"
      debug:
        msg: "{{ [q('nested', [[1, [2]], 'ab'])] }}"
    - name: "q('nested', {'a': 1}, [1]), q('nested', [], [1])"
      debug:
        msg: "{{ [q('nested', {'a': 1}, [1]), q('nested', [], [1])] }}"
    - name: "q('community.general.cartesian', [[1, [2]], 3], [4, [5]])"
      debug:
        msg: "{{ [q('community.general.cartesian', [[1, [2]], 3], [4, [5]])] }}"
    - name: "q('together', [1, [2, 3]], 'ab', [])"
      debug:
        msg: "{{ [q('together', [1, [2, 3]], 'ab', [])] }}"
    - name: "q('flattened', [1, [[2], none, 3]], 'x', [4, 'None', 5], 6)"
      debug:
        msg: "{{ [q('flattened', [1, [[2], none, 3]], 'x', [4, 'None', 5], 6)] }}"
    - name: "q('indexed_items', [[1, [2]], 3], 4), q('items', [[1]], 'ab', {'a': 1})"
      debug:
        msg: "{{ [q('indexed_items', [[1, [2]], 3], 4), q('items', [[1]], 'ab', {'a': 1})] }}"
    - name: "q('subelements', [{'n': 1, 'a': {'b': [1, 2], 'c': 3}}], 'a.b')"
      debug:
        msg: "{{ [q('subelements', [{'n': 1, 'a': {'b': [1, 2], 'c': 3}}], 'a.b')] }}"
    - name: "q('sequence', 'start=5 count=3 stride=-2'), q('sequence', start=1, end=2), q('sequence', '1-3/0'), q('sequence', '10-11:%x', '2')"
      debug:
        msg: "{{ [q('sequence', 'start=5 count=3 stride=-2'), q('sequence', start=1, end=2), q('sequence', '1-3/0'), q('sequence', '10-11:%x', '2')] }}"
    - name: "q('sequence', 'start=1 end=3 stride=2 format=%5.1f|'), q('sequence', '010-011')"
      debug:
        msg: "{{ [q('sequence', 'start=1 end=3 stride=2 format=%5.1f|'), q('sequence', '010-011')] }}"
    - name: "error: q('sequence', 'start=0x0f end=0x10')"
      debug:
        msg: "{{ [q('sequence', 'start=0x0f end=0x10')] }}"
    - name: "error: q('sequence', 'end=2 word')"
      debug:
        msg: "{{ [q('sequence', 'end=2 word')] }}"
    - name: "lookup('password', '/dev/null seed=foo'), lookup('password', '/dev/null', seed=7, length=6, chars=['digits', 'é\"'])"
      debug:
        msg: "{{ [lookup('password', '/dev/null seed=foo'), lookup('password', '/dev/null', seed=7, length=6, chars=['digits', 'é\"'])] }}"
    - name: "lookup('password', '/dev/null seed=a chars=ab,,cd length=30'), lookup('password', '/dev/null', seed='a', chars='hexdigits, punctuation')"
      debug:
        msg: "{{ [lookup('password', '/dev/null seed=a chars=ab,,cd length=30'), lookup('password', '/dev/null', seed='a', chars='hexdigits, punctuation')] }}"
    - name: "lookup('password', 'salted'), lookup('password', 'salted encrypt=md5_crypt')"
      debug:
        msg: "{{ [lookup('password', 'salted'), lookup('password', 'salted encrypt=md5_crypt')] }}"
    - name: "error: lookup('password', '/dev/null nope=1')"
      debug:
        msg: "{{ [lookup('password', '/dev/null nope=1')] }}"
    - name: "q('ini', 'path', 'multi', 'COLON', 'empty', 'base', 'none', section='s', file='a.ini')"
      debug:
        msg: "{{ [q('ini', 'path', 'multi', 'COLON', 'empty', 'base', 'none', section='s', file='a.ini')] }}"
    - name: "q('ini', '.*a.*', section='s', file='a.ini', re=true)"
      debug:
        msg: "{{ [q('ini', '.*a.*', section='s', file='a.ini', re=true)] }}"
    - name: "q('csvfile', 'a', 'b', file='t.csv', delimiter=','), q('csvfile', '5', file='t.csv', delimiter=',', keycol=2, col=-3)"
      debug:
        msg: "{{ [q('csvfile', 'a', 'b', file='t.csv', delimiter=','), q('csvfile', '5', file='t.csv', delimiter=',', keycol=2, col=-3)] }}"
    - name: "error: q('csvfile', 'a', file='t.csv', delimiter=',', col=7)"
      debug:
        msg: "{{ [q('csvfile', 'a', file='t.csv', delimiter=',', col=7)] }}"
    - name: "q('fileglob', '*.txt', '.*.txt', 'a[!2].txt', 'files/a?.txt', '*/a1.txt')"
      debug:
        msg: "{{ [q('fileglob', '*.txt', '.*.txt', 'a[!2].txt', 'files/a?.txt', '*/a1.txt')] }}"
    - name: "q('first_found', {'files': 'no;a1.txt', 'paths': 'no:files'}), q('first_found', {'files': 'no, a1.txt'}), q('first_found', 'no', {'files': ['no'], 'skip': true})"
      debug:
        msg: "{{ [q('first_found', {'files': 'no;a1.txt', 'paths': 'no:files'}), q('first_found', {'files': 'no, a1.txt'}), q('first_found', 'no', {'files': ['no'], 'skip': true})] }}"
    - name: "q('first_found', 'no, a1.txt', skip=true)"
      debug:
        msg: "{{ [q('first_found', 'no, a1.txt', skip=true)] }}"
    - name: "q('lines', \"printf 'a\\\\r\\\\n\\\\nb'\"), q('pipe', 'cat'), q('env', 'TZ extra')"
      debug:
        msg: "{{ [q('lines', \"printf 'a\\\\r\\\\n\\\\nb'\"), q('pipe', 'cat'), q('env', 'TZ extra')] }}"
    - name: "lookup('vars', 'nope', default=[]), lookup('vars', 'broken', default=1)"
      debug:
        msg: "{{ [lookup('vars', 'nope', default=[]), lookup('vars', 'broken', default=1)] }}"
    - name: "lookup('community.general.random_string', length=5, override_all='x'), lookup('community.general.random_string', min_numeric=3, length=2) | length"
      debug:
        msg: "{{ [lookup('community.general.random_string', length=5, override_all='x'), lookup('community.general.random_string', min_numeric=3, length=2) | length] }}"
    - name: "lookup('file', 'a1.txt', rstrip=false), lookup('unvault', 'a1.txt')"
      debug:
        msg: "{{ [lookup('file', 'a1.txt', rstrip=false), lookup('unvault', 'a1.txt')] }}"
    - debug: {var: item}
      with_items: {a: 1, b: 2}
    - debug: {var: item}
      with_sequence: "2"
