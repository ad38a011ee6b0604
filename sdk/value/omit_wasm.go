package value

// A plugin needs only the length of Omit, and is much smaller without crypto/rand.
func omitSuffix() []byte { return make([]byte, 20) }
