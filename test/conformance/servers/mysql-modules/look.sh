rm /root/.my.cnf /etc/mysql/mariadb.conf.d/90-tls.cnf
mariadb --default-character-set=utf8mb4 -NBe "show databases like 'm\_%'; show databases like 'm_'; select * from m_copy.t; show grants for m_ann@'%'; show grants for m_tls@localhost; select @@wait_timeout"
cd /srv/my-all; for file in m1.sql.*; do echo "$file" "$(od -An -tx1 -N2 "$file")"; done
