cd /; runuser -u postgres -- pg_dump m_copy | grep -v '^--\|^$\|restrict \|^SET '; runuser -u postgres -- pg_dumpall -g --no-role-passwords | grep -i ' m_'
runuser -u postgres -- psql -Atc "select datname from pg_database where datname ~ '^m' order by 1" -c 'select slot_name from pg_replication_slots'; cat /srv/pg-all/out.csv
