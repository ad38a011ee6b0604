package extra

import (
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerYAML() {
	define.Filter("from_yaml", "data", func(a *define.Args) (value.Value, error) {
		text, ok := a.Value("data").(string)
		if !ok {
			return a.Value("data"), nil
		}
		return yaml.Load([]byte(text), "", 0)
	})
	define.Filter("from_yaml_all", "data", func(a *define.Args) (value.Value, error) {
		text, ok := a.Value("data").(string)
		if !ok {
			return a.Value("data"), nil
		}
		documents, err := yaml.LoadAll([]byte(text), "", 0)
		return value.NewList(documents...), err
	})
}
