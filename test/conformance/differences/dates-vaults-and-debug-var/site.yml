- hosts: localhost
  gather_facts: false
  vars:
    settings:
      db_pass: !vault |
        $ANSIBLE_VAULT;1.1;AES256
        36346564353333376661333138363565666339386166303034613637653364333433646666333931
        6263313333613666653161383830653863616539616130630a656539316162326664656335663530
        61646132313663376338626561633938653537386362393461613236626466383435343133373537
        3863343662656631630a626635343430663038633430613437623063643336633861323431613263
        6237
    copied: {db_pass: "{{ settings.db_pass }}"}
    day: "2023-01-01 09:30:00"
    nothing: {here: null}
    text: '[1, 2]'
    json: {text: '{"a": 1}'}
    count: 3
  tasks:
    - debug:
        msg: "{{ (settings | dict2items) | to_nice_yaml | regex_replace(' *[0-9a-f]{4,}\\n', '') | split('\\n') }}"
    - debug:
        msg: "{{ ([settings] + [copied]) | to_nice_yaml | regex_replace(' *[0-9a-f]{4,}\\n', '') | split('\\n') }}"
    - debug:
        msg: "{{ (copied | combine({'a': 1})) | to_nice_yaml | regex_replace(' *[0-9a-f]{4,}\\n', '') | split('\\n') }}"
    - debug:
        msg: "{{ (settings | combine({'loud': settings.db_pass | upper})) | to_nice_yaml | regex_replace(' *[0-9a-f]{4,}\\n', '') | split('\\n') }}"
    - debug:
        msg: "{{ (settings if count else {}) | to_nice_yaml | regex_replace(' *[0-9a-f]{4,}\\n', '') | split('\\n') }}"
    - debug:
        msg: "{{ (dict(settings, port=1)) | to_nice_yaml | regex_replace(' *[0-9a-f]{4,}\\n', '') | split('\\n') }}"
    - debug:
        msg: "{{ (settings.values() | list) | to_nice_yaml | regex_replace(' *[0-9a-f]{4,}\\n', '') | split('\\n') }}"
    - debug:
        msg: "{{ ({'all': settings | default({})}) | to_nice_yaml | regex_replace(' *[0-9a-f]{4,}\\n', '') | split('\\n') }}"
    - debug:
        msg: "{{ ({'text': settings.db_pass ~ ''}) | to_nice_yaml | regex_replace(' *[0-9a-f]{4,}\\n', '') | split('\\n') }}"
    - debug:
        msg: "{{ ([settings] | selectattr('db_pass', 'match', 'Top') | list | length) | to_nice_yaml | regex_replace(' *[0-9a-f]{4,}\\n', '') | split('\\n') }}"
    - debug: {msg: "{{ [(day | to_datetime).isocalendar().year] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [(day | to_datetime).isocalendar().weekday] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [(day | to_datetime).timetuple() | list] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [(day | to_datetime).date().timetuple().tm_wday] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().fromisoformat('2023-03-14T09:30:00.25+02:00').utctimetuple() | list] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().fromisoformat('2023-03-14T09:30Z').isoformat()] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().fromisoformat('20230314').isoformat()] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().fromisoformat('2023-W11-2 09').isoformat()] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().fromisoformat('2023-03-14T09:30-0130').tzname()] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().fromisoformat('2023-03-14T09:30Z').tzname()] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().fromisoformat('2023-02-30').isoformat()] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().date().fromisoformat('2023-03-14').isoformat()] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().fromisocalendar(2020, 53, 7).isoformat()] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().fromisocalendar(2021, 53, 1).isoformat()] }}"}
      ignore_errors: true
    - debug: {msg: "{{ [now().date().fromordinal(738593).isoformat()] }}"}
      ignore_errors: true
    - debug: {var: "count"}
    - debug: {var: "count + 1"}
    - debug: {var: "nothing.here"}
    - debug: {var: "nothing"}
    - debug: {var: "text"}
    - debug: {var: "json.text"}
    - debug: {var: "json | to_json"}
    - debug: {var: "count > 1"}
    - debug: {var: "range(2)"}
    - debug: {var: "[count, missing]"}
