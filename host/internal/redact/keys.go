package redact

import (
	"regexp"
	"strings"
)

// The results in which community.crypto returns a private key that is not in PEM form, and whose names do not say so.
const keyArchive, keyNumbers = "pkcs12", "private_data"

var (
	// keyBlock's group is what follows the first line of a private key, even if it was indented, escaped or cut short.
	keyBlock = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----((?:-?[\w\s+/=:,.\\])*)`)
	// keyRun is a line of one, or is long enough to be.
	keyRun = regexp.MustCompile(`[A-Za-z0-9+/]{40,}=*`)
)

// privateKeys gives the places of the private keys in a text, between the lines that say what they are.
func privateKeys(text string) (spans []span) {
	if !strings.Contains(text, "PRIVATE KEY") {
		return nil
	}
	for _, at := range keyBlock.FindAllStringSubmatchIndex(text, -1) {
		body := text[at[2]:at[3]]
		if first := keyRun.FindStringIndex(body); first != nil {
			spans = append(spans, span{at[2] + first[0], at[2] + len(strings.TrimRight(body, " \t\r\n")), password})
		}
	}
	return spans
}

// addPrivateKeys learns their lines, so that a key is still masked when it has been taken apart or encoded.
func (s *Set) addPrivateKeys(text string) {
	for _, at := range privateKeys(text) {
		s.Add(keyRun.FindAllString(text[at.start:at.end], -1)...)
	}
}
