apt-get -qq update
DEBIAN_FRONTEND=noninteractive apt-get -qq install -y iptables
iptables -N ZZ-WAIT
