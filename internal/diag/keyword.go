package diag

import "fmt"

// KeywordError is an error that is about one keyword of a task. It adds nothing to the message.
type KeywordError struct {
	Keyword string
	Err     error
}

func (e *KeywordError) Error() string { return e.Err.Error() }
func (e *KeywordError) Unwrap() error { return e.Err }

// AtKeyword returns a KeywordError.
func AtKeyword(keyword string, err error) error { return &KeywordError{keyword, err} }

// InvalidField is for a keyword or connection variable that cannot be rendered, or has the wrong type.
func InvalidField(name string, err error) error {
	return AtKeyword(name, fmt.Errorf("The field '%s' has an invalid value: %w", name, err))
}
