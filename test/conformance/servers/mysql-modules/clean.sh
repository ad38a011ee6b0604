rm -rf /srv/my-all /root/.my.cnf && mkdir -m 755 /srv/my-all && cd /srv/my-all
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=ca -keyout ca.key -out ca.crt
for name in localhost client; do
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=$name -addext subjectAltName=DNS:$name -addext basicConstraints=CA:false -CA ca.crt -CAkey ca.key -keyout $name.key -out $name.crt
done
chown mysql localhost.key
printf '[mysqld]\nssl_ca=%s/ca.crt\nssl_cert=%s/localhost.crt\nssl_key=%s/localhost.key\n' "$PWD" "$PWD" "$PWD" >/etc/mysql/mariadb.conf.d/90-tls.cnf
systemctl restart mariadb
mariadb -e "drop database if exists m1; drop database if exists m_copy; drop user if exists m_admin@localhost, m_tls@localhost, m_ann@'%'; drop role if exists m_role1"
