package check

import (
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

// connection checks the name of a connection. A missing one is a warning, since a variable of the inventory may override it.
func (c *checker) connection(written value.Value, pos value.Pos) {
	plain, _ := value.Strip(written)
	name, _ := plain.(string)
	if name == "" || jinja.IsTemplate(name) {
		return
	}
	if _, err := connvars.Kind(name); err != nil {
		c.add(Warning, "connection", name, pos, "", "%v", err)
	}
}
