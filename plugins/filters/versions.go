package filters

import (
	"cmp"
	"errors"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerVersions() {
	define.Test("version", "value, version, operator='eq', strict=None, version_type=None", compareVersions)
}

// A versionKey turns a version into a tuple that sorts as the version does.
type versionKey func(text string) (value.Tuple, error)

func compareVersions(a *define.Args) (value.Value, error) {
	switch {
	case a.Value("strict") != nil && a.Value("version_type") != nil:
		return nil, errors.New("Cannot specify both 'strict' and 'version_type'")
	case !a.Bool("value"):
		return nil, errors.New("Input version value cannot be empty")
	case !a.Bool("version"):
		return nil, errors.New("Version parameter to compare against cannot be empty")
	}
	key, err := versionScheme(a)
	if err != nil {
		return nil, err
	}
	left, leftErr := key(a.Text("value"))
	right, rightErr := key(a.Text("version"))
	order, orderErr := value.Compare(left, right)
	holds, err := versionOperator(a.Text("operator"), order)
	if failure := cmp.Or(leftErr, rightErr, orderErr); err == nil && failure != nil {
		err = errors.New("Version comparison failed: " + failure.Error())
	}
	return holds, err
}

func versionOperator(operator string, order int) (bool, error) {
	switch operator {
	case "==", "=", "eq":
		return order == 0, nil
	case "<", "lt":
		return order < 0, nil
	case "<=", "le":
		return order <= 0, nil
	case ">", "gt":
		return order > 0, nil
	case ">=", "ge":
		return order >= 0, nil
	case "!=", "<>", "ne":
		return order != 0, nil
	}
	return false, errors.New("Invalid operator type (" + operator + "). Must be one of " +
		"'==', '=', 'eq', '<', 'lt', '<=', 'le', '>', 'gt', '>=', 'ge', '!=', '<>', 'ne'")
}

func versionScheme(a *define.Args) (versionKey, error) {
	switch scheme := a.Text("version_type"); {
	case a.Bool("strict") || scheme == "strict":
		return strictVersion, nil
	case !a.Bool("version_type") || scheme == "loose":
		return func(text string) (value.Tuple, error) { return define.LooseVersion(text), nil }, nil
	case scheme == "semver" || scheme == "semantic":
		return semanticVersion, nil
	case scheme == "pep440":
		return pep440Version, nil
	default:
		return nil, errors.New("Invalid version type (" + scheme + "). Must be one of 'loose', 'strict', 'semver', 'semantic', 'pep440'")
	}
}

func versionNumber(digits string) value.Value { return define.NumberOrWord(cmp.Or(digits, "0")) }

func strictVersion(text string) (value.Tuple, error) {
	parts := define.Groups(`(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$`, text)
	if parts == nil {
		return nil, errors.New("invalid version number '" + text + "'")
	}
	stage := cmp.Or(parts[4], "final")
	return value.Tuple{versionNumber(parts[1]), versionNumber(parts[2]), versionNumber(parts[3]), stage, versionNumber(parts[5])}, nil
}

// labels orders the dotted parts of a suffix, with numbers before words or after them.
func labels(text string, numbersFirst bool) value.Tuple {
	key := value.Tuple{}
	for label := range strings.SplitSeq(text, ".") {
		part := define.NumberOrWord(label)
		_, isWord := part.(string)
		key = append(key, value.Tuple{isWord == numbersFirst, part})
	}
	return key
}

func semanticVersion(text string) (value.Tuple, error) {
	const number, label = `(0|[1-9]\d*)`, `(?:0|[1-9]\d*|\d*[a-zA-Z-][\da-zA-Z-]*)`
	parts := define.Groups(number+`\.`+number+`\.`+number+`(?:-(`+label+`(?:\.`+label+`)*))?(?:\+[\da-zA-Z-]+(?:\.[\da-zA-Z-]+)*)?$`, text)
	if parts == nil {
		return nil, errors.New("invalid semantic version '" + text + "'")
	}
	isRelease := parts[4] == ""
	return value.Tuple{versionNumber(parts[1]), versionNumber(parts[2]), versionNumber(parts[3]), isRelease, labels(parts[4], true)}, nil
}

func pep440Version(text string) (value.Tuple, error) {
	parts := define.Groups(`\s*v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?`+
		`(-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?([-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?\s*$`, strings.ToLower(text))
	if parts == nil {
		return nil, errors.New("Invalid version: '" + text + "'")
	}
	release := define.LooseVersion(parts[2])
	for len(release) > 0 && release[len(release)-1] == int64(0) {
		release = release[:len(release)-1]
	}
	isPost, isDev := parts[5] != "", parts[8] != ""
	stage := "final" // the stages sort as these words do
	switch pre := parts[3]; {
	case pre == "" && isDev && !isPost:
		stage = ""
	case pre != "":
		stage = min(pre[:1], "c")
	}
	local := labels(strings.NewReplacer("-", ".", "_", ".").Replace(parts[10]), false)
	return value.Tuple{
		versionNumber(parts[1]), release, stage, versionNumber(parts[4]),
		isPost, versionNumber(parts[6] + parts[7]), !isDev, versionNumber(parts[9]), local,
	}, nil
}
