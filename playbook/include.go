package playbook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

var includeRoleOptions = strings.Fields(`name role tasks_from vars_from defaults_from handlers_from apply public
	allow_duplicates rolespec_validate`)

// expand turns an import into the block of tasks that it stands for.
func (l *Loader) expand(task *Task) (*Task, error) {
	if task.ShortAction == "include" {
		modernize(task)
	}
	isImport := task.ShortAction == "import_tasks" || task.ShortAction == "import_role"
	if !isImport && !task.IsInclude() {
		return task, nil
	}
	task.namesRole = strings.HasSuffix(task.ShortAction, "_role")
	if err := checkIncludeArgs(task); err != nil || !isImport {
		return task, err
	}
	if task.Own("loop") != nil {
		return nil, diag.Parsef(task.Pos, "You cannot use loops on '%s' statements. You should use '%s' instead.",
			task.ShortAction, strings.Replace(task.ShortAction, "import", "include", 1))
	}
	rendered, err := l.Env.Render(task.Args, task)
	if err != nil {
		return nil, diag.Parsef(task.Pos, "Error when evaluating variable in import path: %w. Static imports cannot "+
			"use variables from facts or inventory sources like group or host vars", err)
	}
	args, _ := rendered.(*value.Dict)
	if task.ShortAction == "import_role" {
		err = l.includeRole(task, task, args)
	} else {
		task.namedDir, task.origin = filepath.Dir(includedName(args)), &Origin{Kind: task.ShortAction, Pos: task.Pos}
		err = l.includeFile(task, task.IncludedFile(args))
	}
	task.Action, task.ShortAction = "", ""
	return task, err
}

// modernize gives the older include the meaning that it had: an import, unless
// a loop or a variable name makes it dynamic. Its other arguments are variables.
func modernize(task *Task) {
	dynamic := task.Own("loop") != nil || isTemplate(task.Args.At(RawParams)) || task.Handler
	if static, ok := value.AsBool(task.Own("static")); ok {
		dynamic = !static
	}
	task.ShortAction = "import_tasks"
	if dynamic {
		task.ShortAction = "include_tasks"
	}
	for _, key := range task.Args.Keys() {
		if key != RawParams && key != "file" {
			v, _ := task.Args.Delete(key)
			task.vars.Set(key, v)
		}
	}
}

func checkIncludeArgs(task *Task) error {
	allowed, required := []string{"file", RawParams, "apply"}, "No file specified for %s"
	if task.namesRole {
		allowed, required = includeRoleOptions, "'name' is a required field for %s."
	}
	if task.Args.At(allowed[0]) == nil && task.Args.At(allowed[1]) == nil {
		return diag.Parsef(task.Pos, required, task.Action)
	}
	for _, key := range task.Args.Keys() {
		if !slices.Contains(allowed, value.Str(key)) || (key == "apply" && !task.IsInclude()) {
			return diag.Parsef(task.Pos, "Invalid options for %s: %s", task.Action, value.Str(key))
		}
		if _, isText := value.AsString(task.Args.At(key)); !isText && strings.HasSuffix(value.Str(key), "_from") {
			return diag.Parsef(task.Pos, "Expected a string for %s but got %s instead", value.Str(key), value.TypeName(task.Args.At(key)))
		}
	}
	if apply := task.Args.At("apply"); apply != nil {
		if _, ok := apply.(*value.Dict); !ok {
			return diag.Parsef(task.Pos, "Expected a dict for apply but got %s instead", value.TypeName(apply))
		}
	}
	return nil
}

// Include loads what a dynamic include brings in, given its rendered arguments
// and its loop variables, and returns it as a block.
func (l *Loader) Include(task *Task, args, loopVars *value.Dict) (*Task, error) {
	ran := task.parent.child(task.Pos)
	ran.sealed, ran.keywords, ran.vars = true, task.keywords, task.vars.Clone()
	ran.namesRole = task.namesRole
	ran.vars.Update(loopVars)

	block := ran.child(task.Pos)
	apply, _ := task.Args.At("apply").(*value.Dict)
	if task.Action == "include" {
		apply = task.keywords.Clone()
		for _, key := range apply.Keys() {
			if key == "when" || key == "vars" || !slices.Contains(blockKeywords, value.Str(key)) {
				apply.Delete(key)
			}
		}
	}
	if err := block.readKeywords(apply, blockKeywords, "Block"); err != nil {
		return nil, err
	}
	if task.ShortAction == "include_role" {
		return block, l.includeRole(block, ran, args)
	}
	block.namedDir, block.origin = filepath.Dir(includedName(args)), &Origin{Kind: task.ShortAction, Pos: task.Pos}
	return block, l.includeFile(block, task.IncludedFile(args))
}

func (l *Loader) includeFile(block *Task, path string) (err error) {
	defer func() { err = block.traced(err) }()
	data, err := l.loadFile(path, block.Pos)
	if err != nil {
		return err
	}
	if _, ok := value.AsSlice(data); !ok && data != nil {
		return diag.Parsef(value.Pos{File: path, Line: 1}, "included task files must contain a list of tasks")
	}
	block.Block, err = l.loadTasks(data, block, value.Pos{File: path})
	return err
}

// includeRole fills block with the role that an import_role or include_role names.
func (l *Loader) includeRole(block, statement *Task, args *value.Dict) error {
	name := args.At("name")
	if name == nil {
		name = args.At("role")
	}
	flag := func(option string, fallback bool) bool {
		if b, ok := value.AsBool(args.At(option)); ok {
			return b
		}
		return fallback
	}
	role := &Role{Includer: block.Role, vars: statement.vars, from: map[string]string{}, included: true}
	role.validate = flag("rolespec_validate", true)
	role.public = flag("public", l.isPublic(!statement.sealed))
	if includer := block.Role; includer != nil {
		role.chain = append(slices.Clone(includer.chain), includer)
	}
	for _, part := range []string{"tasks", "vars", "defaults", "handlers"} {
		if file := args.At(part + "_from"); file != nil {
			role.from[part] = value.Str(file)
		}
	}
	roleBlock := block.child(block.Pos)
	roleBlock.origin = &Origin{Kind: "import_role", Role: value.Str(name), Pos: block.Pos}
	if statement.sealed {
		roleBlock.origin.Kind = "include_role"
	}
	err := roleBlock.traced(l.loadRole(role, value.Str(name), roleBlock, nil))
	role.AllowDuplicates = flag("allow_duplicates", true)
	block.Block = []*Task{roleBlock}
	return err
}
