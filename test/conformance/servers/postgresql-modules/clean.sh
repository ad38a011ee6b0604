pg_ctlcluster 15 main start; cd /
runuser -u postgres -- psql -c 'drop database if exists m1' -c 'drop database if exists m2' -c 'drop database if exists m_copy' -c 'drop tablespace if exists m_space' \
  -c 'drop role if exists m_ann, m_bob1, m_bob2, m_group' -c 'alter system reset all' -c 'select pg_reload_conf()' -c "select pg_drop_replication_slot(slot_name) from pg_replication_slots"
rm -rf /srv/pg-all && install -d -o postgres -m 755 /srv/pg-all /srv/pg-all/space
printf '1,é\n2,"a,b"\n' >/srv/pg-all/in.csv
echo "update s.t set name = name || %s where id = 1; select count(*) from s.t" >/srv/pg-all/script.sql
