cd /srv/xml-all; cat pom.xml; echo; cat policy.xml; stat -c %a policy.xml; ls | wc -l
