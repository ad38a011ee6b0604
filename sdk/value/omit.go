//go:build !wasm

package value

import "crypto/rand"

func omitSuffix() []byte {
	suffix := make([]byte, 20)
	_, _ = rand.Read(suffix) // documented never to fail
	return suffix
}
