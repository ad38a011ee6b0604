iptables -F ZZ-WAIT 2>/dev/null && iptables -X ZZ-WAIT
