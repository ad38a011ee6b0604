echo purge | debconf-communicate zz-answers
