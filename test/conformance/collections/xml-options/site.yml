- hosts: node1
  gather_facts: false
  collections: [community.general]
  vars:
    round: 1
    ansible_pipelining: true
    pom: &pom {path: /srv/xml-all/pom.xml, namespaces: {p: "urn:pom", x: "urn:x", new: "urn:new"}}
  tasks:
    - xml: {<<: *pom, xpath: "//p:item[. > 1]", count: true}
    - xml: {<<: *pom, xpath: "/p:project/*", content: text}
    - xml: {<<: *pom, xpath: //p:item, print_match: true}
    - xml: {<<: *pom, xpath: //p:name, attribute: "new:b", value: "<é{{ round }}>", backup: true}
      tags: checked
    - xml: {<<: *pom, xpath: //p:name/@x:a, state: absent}
    - xml: {<<: *pom, xpath: "/p:project/p:more/p:server[@id='a' and p:port/text()='80']"}
    - xml: {<<: *pom, xpath: "//p:item[2]", insertbefore: true, add_children: [{item: {kind: new, _: [{"{urn:pom}sub": text}]}}]}
    - xml: {<<: *pom, xpath: //p:more, input_type: xml, add_children: ['<y:z xmlns:y="urn:x" k="v"><!-- c --></y:z>']}
    - xml: {<<: *pom, xpath: //p:server, set_children: [a, {b: "1"}]}
    - name: A value that is no text
      xml: {<<: *pom, xpath: //p:server/p:a, value: 1}
      ignore_errors: true
      no_log: true
    - xml: {<<: *pom, xpath: "//p:item[", count: true}
      ignore_errors: true
    - xml: {path: /srv/xml-all/policy.xml, xpath: "/policymap/policy[@pattern='PDF']", attribute: rights, value: read}
      tags: checked
    - xml: {path: /srv/xml-all/policy.xml, pretty_print: true}
    - xml: {xmlstring: "<a><![CDATA[<]]><b/></a>", xpath: /a/b, value: "", strip_cdata_tags: true}
