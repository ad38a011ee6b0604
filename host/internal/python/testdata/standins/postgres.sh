#!/bin/sh
# usage: postgres.sh PROGRAMS FOLDER PORT
# Starts a server in FOLDER with a user for each way of logging in, and leaves their files in the current folder.
programs=$1 folder=$2 port=$3
umask 077
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=server -addext subjectAltName=IP:127.0.0.1 -keyout server.key -out server.crt
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=client -keyout client.key -out client.crt
install -m 644 client.key loose.key
printf '%s\n' '#*:*:*:*:no' 'other:*:*:*:no' "127.0.0.1:$port:postgres:scram:pass" "*:*:*:odd:fi '\\\\\\::more" '*:*:*:*:wrong' >pgpass
printf '[other]\nuser=no\n[mine]\n# a comment\nuser=plain\ndbname=postgres\n' >services
install -D -m 600 pgpass "$folder/home/.pgpass"
install -D server.crt "$folder/home/.postgresql/root.crt"
cp server.key server.crt client.crt "$folder"
cd "$folder" || exit
echo 'rooted root peer' >ident
cat >hba <<END
local all admin trust
local all all peer map=rooted
host all md5 127.0.0.1/32 md5
host all plain 127.0.0.1/32 password
hostssl all client 127.0.0.1/32 cert
hostssl all secured 127.0.0.1/32 trust
hostnossl all open 127.0.0.1/32 trust
host all scram,odd,raw 127.0.0.1/32 scram-sha-256
END
chown -R postgres .
runuser -u postgres -- "$programs/initdb" --no-sync -U admin -E UTF8 --locale C data
cat >>data/postgresql.conf <<END
port = $port
listen_addresses = '127.0.0.1'
unix_socket_directories = '$folder'
hba_file = '$folder/hba'
ident_file = '$folder/ident'
ssl = on
ssl_cert_file = '$folder/server.crt'
ssl_key_file = '$folder/server.key'
ssl_ca_file = '$folder/client.crt'
END
runuser -u postgres -- "$programs/pg_ctl" -D data -l log -w start
PGCLIENTENCODING=UTF8 "$programs/psql" -X -v ON_ERROR_STOP=1 -h "$folder" -p "$port" -U admin postgres <<'END'
create user scram password 'pass'; create user plain password 'pass'; create user client; create user secured; create user open; create user peer;
create user odd password E'fi ''\\:'; create user raw password E'\uFB01\x07';
set password_encryption = md5; create user md5 password 'pass';
END
