package redact

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// Add learns passwords, however short or plain they are.
func (s *Set) Add(texts ...string) {
	for _, text := range texts {
		s.add(text, password)
	}
}

// AddValue learns what a vault holds, which may be ordinary settings beside its secrets.
func (s *Set) AddValue(v value.Value) {
	eachNamedText("", v, func(name, text string) {
		s.addNamed(name, text)
		s.addVaulted(text)
	})
}

// AddNamed learns the passwords in a variable or an argument: what has a secret name, in v or within its texts.
func (s *Set) AddNamed(name string, v value.Value) {
	eachNamedText(name, v, s.addNamed)
	s.addNested(name, v)
}

// addNested learns what does not look ordinary within a dict that has a secret name, as in db_password: {prod: x}.
func (s *Set) addNested(name string, v value.Value) {
	dict, isDict := v.(*value.Dict)
	if !isDict {
		items, _ := value.AsSlice(v)
		for _, item := range items {
			s.addNested("", item)
		}
		return
	}
	isSecret := IsSecretName(name)
	for key, item := range dict.All() {
		field := fieldName(dict, key)
		if text, isText := asText(item); isSecret && isText && !describes.MatchString(field) && isNamedSecret(name, text) {
			s.addUnlessOrdinary(text)
		}
		s.addNested(field, item)
	}
}

// AddRegistered learns what a task has printed or read, if the variable that keeps its result has a secret name.
func (s *Set) AddRegistered(name string, result *value.Dict) {
	if !IsSecretName(name) {
		return
	}
	for _, key := range []string{"stdout", "content"} {
		if text, isText := asText(result.At(key)); isText && isNamedSecret(name, text) {
			s.addUnlessOrdinary(strings.TrimSpace(text))
		}
	}
}

func (s *Set) addNamed(name, text string) {
	s.addPrivateKeys(text)
	if isNamedSecret(name, text) && !templateTag.MatchString(text) {
		s.addPassword(text)
	}
	if !strings.ContainsAny(text, "=:") {
		return
	}
	for _, at := range urlPasswords(text) {
		s.addUnlessOrdinary(text[at.start:at.end])
	}
	for at := range namedValues(text) {
		s.addUnlessOrdinary(text[at.start:at.end])
	}
}

// addReturned learns the values with secret names in a task's result, so that they are masked in its other forms too.
// A host must not be able to blank an ordinary word this way.
func (s *Set) addReturned(result *value.Dict) {
	eachNamedText("", result, func(name, text string) {
		s.addPrivateKeys(text)
		if isNamedSecret(name, text) {
			s.addUnlessOrdinary(text)
		} else if name == "ansible_hostname" {
			s.AddHosts(text)
		}
	})
}

func (s *Set) addPassword(text string) {
	if len(strings.TrimSpace(text)) >= minNamedLength {
		s.add(text, password)
	}
}

// addUnlessOrdinary is for what only looks like a password. It may be prose, as in "bad token: expected a name", or a pattern.
func (s *Set) addUnlessOrdinary(text string) {
	isPin := len(text) > minNamedLength && digits.MatchString(text)
	if isPin || (!isOrdinary(text) && !strings.ContainsAny(text, " \t") && !strings.Contains(text, ".*")) {
		s.add(text, password)
	}
}

func (s *Set) addVaulted(text string) {
	text = strings.TrimSpace(text)
	switch {
	case text == "" || !utf8.ValidString(text): // a binary file reaches no output as it is
	case len(text) <= minNamedLength || plainWord.MatchString(text) || (len(text) < minLength && figures.MatchString(text)):
		s.mu.Lock()
		defer s.mu.Unlock()
		s.insert(text, plain)
	default:
		s.add(text, vaulted)
	}
}

// IsPlain reports whether v, which was made from a vault or a password, only holds a vault's ordinary words and numbers.
// If it holds neither those nor a known secret, it may be a secret in a form that no one can recognise.
func (s *Set) IsPlain(v value.Value) bool {
	hasWord, hasSecret := false, false
	eachText(v, func(text string) {
		hasSecret = hasSecret || s.find(text, vaulted) != nil
		words := strings.FieldsFunc(text, func(r rune) bool { return r == '_' || (r < utf8.RuneSelf && !isWordByte(byte(r))) })
		hasWord = hasWord || slices.ContainsFunc(append(words, text), func(word string) bool { return s.kindOf(word) == plain })
	})
	return hasWord && !hasSecret
}

// eachText visits the strings and numbers within v.
func eachText(v value.Value, visit func(string)) {
	eachNamedText("", v, func(_, text string) { visit(text) })
}

// eachNamedText gives each with the key that names it.
func eachNamedText(name string, v value.Value, visit func(name, text string)) {
	switch v := v.(type) {
	case *value.Dict:
		keepsName := namesAll(name)
		for key, item := range v.All() {
			if !keepsName {
				name = fieldName(v, key)
			}
			eachNamedText(name, item, visit)
		}
	case *value.List, value.Tuple:
		items, _ := value.AsSlice(v)
		for _, item := range items {
			if _, isRecord := item.(*value.Dict); isRecord {
				eachNamedText("", item, visit)
			} else {
				eachNamedText(name, item, visit)
			}
		}
	default:
		if text, ok := scalarText(v); ok {
			visit(name, text)
		}
	}
}
