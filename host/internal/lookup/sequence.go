package lookup

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

// shortSequence is [start-]end[/stride][:format].
var shortSequence = regexp.MustCompile(`(?i)^(?:(0?x?[0-9a-f]+)-)?(0?x?[0-9a-f]+)(?:/(0?x?[0-9a-f]+))?(?::(.+))?$`)

func sequence(c Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	if len(terms) == 0 && given.Len() > 0 && c.Rules().PlainTerms {
		terms = []value.Value{""}
	}
	var out []value.Value
	for _, term := range terms {
		o, err := sequenceOptions(value.Str(term), given)
		if err != nil {
			return nil, err
		}
		start, count, stride, err := sequenceRange(o)
		if err != nil {
			return nil, err
		}
		format := o.text("format", "%d")
		if strings.Count(format, "%") != 1 {
			return nil, errors.New("bad formatting string: " + format)
		}
		for i := range count {
			text, err := py.Percent(format, start+i*stride, false)
			if err != nil {
				return nil, fmt.Errorf("problem formatting %d with %s: %w", start+i*stride, value.Repr(format), err)
			}
			out = append(out, text)
		}
	}
	return out, nil
}

func sequenceOptions(term string, given *value.Dict) (*options, error) {
	o := readOptions("sequence", given)
	if match := shortSequence.FindStringSubmatch(term); match != nil {
		for i, name := range []string{"start", "end", "stride", "format"} {
			if match[i+1] != "" {
				o.given.Set(name, match[i+1])
			}
		}
		return o, nil
	}
	bare, inline, err := inlineOptions(term)
	if err != nil {
		return nil, err
	}
	unknown := slices.DeleteFunc(inline.Keys(), func(name value.Value) bool {
		return slices.Contains([]value.Value{"start", "end", "count", "stride", "format"}, name)
	})
	if bare != "" {
		unknown = append(unknown, bare)
	}
	if len(unknown) > 0 {
		return nil, errors.New("unrecognized arguments to with_sequence: " + value.Repr(value.NewList(unknown...)))
	}
	o.given.Update(inline)
	return o, nil
}

func sequenceRange(o *options) (start, count, stride int64, err error) {
	start, stride = o.integer("start", 1), o.integer("stride", 1)
	end, count := o.integer("end", 0), o.integer("count", 0)
	const largest = 1 << 60 // keeps the sums below from overflowing
	switch {
	case o.err != nil:
		return 0, 0, 0, o.err
	case !o.has("count") && !o.has("end"):
		return 0, 0, 0, errors.New("must specify count or end in with_sequence")
	case o.has("count") && o.has("end"):
		return 0, 0, 0, errors.New("can't specify both count and end in with_sequence")
	case stride == 0 || o.has("count") && count == 0:
		return 0, 0, 0, nil
	case max(start, end, stride) > largest || min(start, end, stride) < -largest,
		max(count, -count) > largest/max(stride, -stride):
		return 0, 0, 0, errors.New("a number in with_sequence is too large")
	case o.has("count"):
		end = start + count*stride - 1
	}
	count = (end-start)/stride + 1
	switch {
	case stride > 0 && end < start:
		err = errors.New("to count backwards make stride negative")
	case stride < 0 && end > start:
		err = errors.New("to count forward don't make stride negative")
	case count > maxItems:
		err = tooMany("sequence")
	}
	return start, count, stride, err
}
