package resume

import (
	"cmp"

	"github.com/wasible/wasible/host/internal/journal"
)

// keepSecrets writes the secrets that the run has come upon. A resumed run
// must mask them too, though it skips the tasks that showed them to be secret.
func (r *Recorder) keepSecrets() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	news := r.secrets.News()
	if news == nil {
		return nil
	}
	data, err := journal.Encode(news)
	return cmp.Or(err, r.file.Hide(data))
}

func (r *Recorder) restoreSecrets() error {
	for _, data := range r.history.past.Secrets {
		news, err := journal.Decode(data)
		if err != nil {
			return err
		}
		r.parts.Secrets.Restore(news)
	}
	r.secrets = r.parts.Secrets.Follow()
	return nil
}
