command -v unzip || { apt-get -qq update && apt-get -qq install -y unzip; }
mkdir /srv/odd-paths && cd /srv/odd-paths
mkdir real held source
echo alpha >source/a
ln -s real to-folder
ln -s held to-held
ln -s loop loop
echo one >setgid && chgrp adm setgid && chmod 2755 setgid
echo old >target && chown deploy:adm target && chmod 640 target && ln -s target to-file
echo plain >plain
printf 'caf\351\n' >latin.txt
mkdir unpacked && echo alpha >unpacked/a && touch -d @1500000000 unpacked/a
(cd unpacked && python3 -m zipfile -c ../a.zip a)
