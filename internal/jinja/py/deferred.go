package py

import "github.com/wasible/wasible/sdk/value"

// Failed stands in a list or dict for a member whose template has failed. It is the error of whoever uses it.
type Failed struct{ Err error }

func (Failed) TypeName() string { return "CapturedExceptionMarker" }

// Deferred is a dict whose members are rendered when they are asked for. Unlike other views, a template may change its copy.
type Deferred interface {
	value.Mapping
	IsDeferred()
}

// Settle reads all the views in v. A member that fails becomes Failed.
func Settle(v Value) Value {
	settled, _ := value.Transform(v, func(leaf Value) (Value, error) {
		if view, is := leaf.(value.Mapping); is {
			return Settle(members(view)), nil
		}
		return leaf, nil
	})
	return settled
}

func members(view value.Mapping) *value.Dict {
	d := value.NewDict()
	for _, key := range view.Keys() {
		item, _, err := view.Lookup(key)
		if err != nil {
			item = Failed{err}
		}
		d.Set(key, item)
	}
	return d
}

// Usable fails for a Failed.
func Usable(v Value, err error) (Value, error) {
	if failed, is := v.(Failed); is && err == nil {
		return nil, failed.Err
	}
	return v, err
}
