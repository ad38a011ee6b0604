apt-get -qq update
DEBIAN_FRONTEND=noninteractive apt-get -qq install -y python3-debian
mkdir /srv/deb822-result
echo '-----BEGIN PGP PUBLIC KEY BLOCK-----' >/srv/deb822-result/key
systemd-run -q --collect -u deb822-result python3 -m http.server -b 127.0.0.1 -d /srv/deb822-result 8099
for _ in $(seq 100); do
	python3 -c 'import socket; socket.create_connection(("127.0.0.1", 8099))' 2>/dev/null && break
	sleep 0.1
done
