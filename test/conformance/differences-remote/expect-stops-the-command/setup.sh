apt-get -qq update
DEBIAN_FRONTEND=noninteractive apt-get -qq install -y python3-pexpect
mkdir /srv/expect-stops
cd /srv/expect-stops
echo 'printf Q; read -r a; echo went on >>out' >asks
echo 'trap "" HUP; printf Q; sleep 3; echo lived >>out' >deaf
echo 'trap "echo tidied >>out; exit 3" HUP; printf Q; while :; do read -r a; done' >tidy
