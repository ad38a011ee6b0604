rm -rf /srv/xml-all && mkdir -m 755 /srv/xml-all && cd /srv/xml-all
printf '<?xml version="1.0" encoding="ISO-8859-1"?>\r\n<!-- licence -->\r\n<project xmlns="urn:pom" xmlns:x="urn:x">\r\n\t<name x:a='"'1'"'>caf\351</name>\r\n\t<run><![CDATA[a < b]]></run>\r\n\t<list>\r\n\t\t<item>1</item>\r\n\t\t<item>2</item>\r\n\t</list>\r\n</project>\r\n' >pom.xml
cat >policy.xml <<'END'
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE policymap [
  <!ELEMENT policymap (policy)*>
  <!ATTLIST policymap xmlns CDATA #FIXED ''>
  <!ELEMENT policy EMPTY>
  <!ATTLIST policy xmlns CDATA #FIXED '' domain NMTOKEN #REQUIRED
    pattern CDATA #IMPLIED rights NMTOKEN #IMPLIED>
]>
<policymap>
  <!-- <policy domain="old"/> -->
  <policy domain="coder" rights="none" pattern="PDF" />
  <policy domain="coder" rights="none" pattern="XPS" />
</policymap>
END
chmod 640 policy.xml
